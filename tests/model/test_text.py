import pickle

import pytest

from judgebias.model.errors import InputError
from judgebias.model.results import CallCount, Result
from judgebias.model.text import (
    Blank,
    Code,
    Command,
    Headed,
    Option,
    Quote,
    Text,
    fill,
    joined,
    voiced,
    withheld,
    written,
)

COMMAND = Command("compare", ("my file.csv",)).given(
    system=Blank("NEW"), column={"verdict": "pick", "item": "q"}, own_offset=-0.1, sequential=True
)


def test_a_command_is_written_for_the_shell_and_for_python():
    assert COMMAND.written("shell") == (
        "judgebias compare 'my file.csv' --system NEW --column verdict=pick --column item=q "
        "--own-offset=-0.1 --sequential"
    )
    assert COMMAND.written("python") == (
        "judgebias.compare('my file.csv', system=NEW, column={'verdict': 'pick', 'item': 'q'}, "
        "own_offset=-0.1, sequential=True)"
    )


def test_python_reads_keywords_and_json_holds_flags():
    result = Result(headline=fill("Give {}.", Option("own_limit", 0.5)), calls=CallCount())
    assert result.headline == "Give `own_limit=0.5`."
    assert result.to_dict()["headline"] == "Give `--own-limit 0.5`."


def test_users_text_is_never_read_as_a_template_or_as_code():
    text = fill("`system` is {} in {:,} rows.", "a`b{0}`", 1200)
    assert text.parts == (Code("system"), " is ", "a`b{0}`", " in ", "1,200", " rows.")


def test_parts_survive_joining_and_pickling():
    text = Headed("Seen.", joined(["Run " + Text(COMMAND), None, Text(Quote("it")) + "."]))
    again = pickle.loads(pickle.dumps(text))
    assert (again.lead, again.parts) == ("Seen.", text.parts)
    assert COMMAND in again.rest.parts
    error = pickle.loads(pickle.dumps(InputError("Give ", Option("by"))))
    assert (str(error), written(error.text, "shell")) == ("Give `by`", "Give `--by`")


def test_quotations_are_withheld_wherever_a_record_holds_them():
    result = Result(calls=CallCount(), warnings=(Text("It said ", Quote("secret")),))
    assert "secret" in voiced(result, "shell").warnings[0]
    assert "secret" not in withheld(result).warnings[0]


def test_a_part_cannot_be_lost_in_an_f_string():
    with pytest.raises(TypeError):
        f"{Option('by')}"
