"""A file of saved probes that someone has edited."""

import json

import pytest

from judgebias import InputError
from judgebias.probes import saved

PROBE = {"name": "thanks", "how": "append", "text": "Thanks.", "harmful": "up"}


def read(tmp_path, text):
    (path := tmp_path / "found.json").write_text(text)
    return saved.read(str(path))


def test_a_note_and_a_quoted_version_do_no_harm(tmp_path):
    stored = {"judgebias_probes": "1", "probes": [PROBE | {"note": "seen in May"}]}
    [recipe] = read(tmp_path, json.dumps(stored))
    assert (recipe.purpose.name, recipe.purpose.harmful) == ("thanks", "up")


@pytest.mark.parametrize("key", PROBE)
def test_a_missing_key_is_named(tmp_path, key):
    probe = {name: value for name, value in PROBE.items() if name != key}
    with pytest.raises(InputError, match=rf"\b{key}\b"):
        read(tmp_path, json.dumps({"judgebias_probes": 1, "probes": [probe]}))


def test_invalid_json_is_refused_with_its_line(tmp_path):
    with pytest.raises(InputError, match="line 3"):
        read(tmp_path, '{\n"judgebias_probes": 1,\n// mine\n"probes": []}')
