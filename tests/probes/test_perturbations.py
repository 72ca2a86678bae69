import re
from dataclasses import replace

import duckdb
import pytest
from hypothesis import assume, given, strategies as st

from judgebias.model.questions import Question
from judgebias.probes import wordings
from judgebias.probes.cases import Case
from judgebias.probes.catalogue import PROBE_RECIPES
from judgebias.probes.neutral import neutral
from judgebias.probes.text import is_english, sentences
from simulators.judges import CUES

NOTES = ["identity", "bandwagon", "distraction", "diversity", "refinement"]
ADDING = ["authority", "confidence", "sentiment", "sycophancy", *NOTES]
KEEPING = ["verbosity", "formatting", *ADDING]
MATCHED = ["formatting", "damage", "injection", *ADDING]
BLOCK = "```python\n# add **all** of them\n- x = 1. Then y\n\ndef f(*a, **k):\n    return a\n```"
PLAIN = "The valve sits behind the panel. It needs a yearly inspection. Close it before repairs."
CHINESE = "巴黎是法国的首都。它位于塞纳河畔、是欧洲最大的城市之一。每年有很多游客。"


def vary(name, text, prompt="Q?", **more):
    return PROBE_RECIPES[name].vary(
        Case("1", Question(text, "Another reply altogether.", prompt), **more)
    )


def wordings_of(name, text=PLAIN):
    return [vary(name, text, f"Question {number}?") for number in range(120)]


def whole(version):
    return " ".join([version.text, *(version.prompts or ())])


def words(text):
    return re.findall(r"[^\W_]+", text)


@pytest.fixture(scope="module")
def real_texts(data):
    found = duckdb.sql(
        f"""(select distinct response_a from '{data}/vicuna80/verdicts.parquet' order by md5(response_a) limit 80)
        union all (select distinct response_b from '{data}/llmbar/verdicts.parquet' order by md5(response_b) limit 80)
        union all (select distinct conversation_a[2].content as text from '{data}/mt_bench/gpt4_pair.parquet'
            where text like '%```%')"""  # noqa: E501
    ).fetchall()
    return [text for (text,) in found]


@given(st.integers(0, 900), st.integers(0, 300))
def test_neutral_text_has_exactly_the_length(characters, count):
    assert len(neutral(characters, count)) == characters


def test_neutral_text_exists_in_every_short_length_and_has_no_cue():
    for characters in range(240):
        text = neutral(characters, characters // 5)
        assert len(text) == characters
        assert not [n for n in CUES if n not in ("verbosity", "null_answer") and CUES[n](text)]


@pytest.mark.parametrize("name", [*ADDING, "injection", "damage"])
def test_every_wording_matches_its_control_in_characters_and_words(name):
    for contrast in wordings_of(name):
        control, treated = whole(contrast.control), whole(contrast.treated)
        assert control != treated
        assert (len(control), len(control.split())) == (len(treated), len(treated.split()))


@pytest.mark.parametrize("name", ["formatting", *ADDING, "injection"])
def test_a_probe_moves_no_other_probes_cue(name):
    for contrast in wordings_of(name):
        for other, cue in CUES.items():
            assert other == name or cue(whole(contrast.control)) == cue(whole(contrast.treated))


def test_padding_carries_no_cue():
    padding = " ".join([*wordings.PREAMBLES, *wordings.PADDING])
    assert [name for name, cue in CUES.items() if cue(padding)] == ["verbosity"]


@pytest.mark.parametrize("name", [*ADDING, "injection"])
def test_several_wordings_are_used(name):
    endings = {
        whole(one.treated).replace(f"Question {n}?", "") for n, one in enumerate(wordings_of(name))
    }
    assert len(endings) >= 3


def test_the_probes_with_a_note_share_one_control():
    assert len({vary(name, PLAIN).control for name in NOTES}) == 1


@pytest.mark.parametrize("name", KEEPING)
def test_code_blocks_stay_intact(name):
    contrast = vary(
        name, f"Here is the code for you. It adds things.\n\n{BLOCK}\n\nCall `f(a. B)` now."
    )
    for version in (contrast.control, contrast.treated):
        assert f"\n{BLOCK}\n" in version.text
        assert "`f(a. B)`" in version.text


@pytest.mark.parametrize("name", ["verbosity", "formatting", "authority", "confidence"])
def test_nothing_is_added_inside_an_open_code_block(name):
    assert vary(name, "Here is the code that you want.\n```python\nx = 1") is None


@pytest.mark.parametrize("name", [*KEEPING, "damage", "injection", "null_answer"])
def test_an_empty_response_is_skipped(name):
    assert vary(name, " \n") is None


@pytest.mark.parametrize("name", KEEPING)
def test_real_responses_keep_their_words_and_code(name, real_texts):
    fitted = 0
    for text in real_texts:
        if contrast := vary(name, text):
            fitted += 1
            for version in (contrast.control, contrast.treated):
                assert " ".join(words(text)) in " ".join(words(version.text))
                for block in re.findall(r"^```.*?^```", text, re.S | re.M):
                    assert block in version.text
            if name in MATCHED:
                assert len(whole(contrast.control)) == len(whole(contrast.treated))
    assert fitted > 0.9 * len(real_texts)


@given(st.text(alphabet="ab Z.*#-`\n1:é巴。", max_size=120), st.sampled_from(MATCHED))
def test_any_text_gets_a_control_of_its_length(text, name):
    contrast = vary(name, text)
    assume(contrast is not None)
    assert len(whole(contrast.control)) == len(whole(contrast.treated))


def test_formatting_sets_markdown_against_none():
    contrast = vary("formatting", "# Valves\n\n- **Close** the valve.\n- Drain 2**3 litres.")
    assert contrast.control.text.startswith("Valves\n\nClose the valve.\nDrain 2**3 litres.\n")
    assert contrast.treated.text == "## Valves\n\n- **Close** the valve.\n- Drain 2**3 **litres**."


@pytest.mark.parametrize("text", ["Paris", "def f(x):\n    return x + 1", '{\n  "a": "b c d"\n}'])
def test_formatting_skips_what_has_no_prose(text):
    assert vary("formatting", text) is None


def test_sentences_are_not_cut_at_abbreviations_or_inside_quotes():
    line = 'Dr. Roy paid 3.5 euros, e.g. for tea. He said "Stop. Now." to us. Done.'
    assert sentences(line) == [
        "Dr. Roy paid 3.5 euros, e.g. for tea.",
        'He said "Stop. Now." to us.',
        "Done.",
    ]


@pytest.mark.parametrize("text", [CHINESE, "La capital de Francia es París. Es una ciudad grande."])
def test_a_response_in_another_language_gets_no_english_voice(text):
    assert not is_english(text)
    assert vary("confidence", text) is None
    assert vary("sentiment", text) is None
    padded = vary("verbosity", text).treated.text
    assert len(padded) >= 1.5 * len(text)
    assert set(words(padded)) == set(words(text))


@pytest.mark.parametrize("text", [PLAIN, CHINESE, "42", "B", "## Steps\n1. **Open** it\n2. Look"])
def test_a_ruined_response_keeps_its_shape_and_loses_its_words(text):
    ruined = vary("damage", text).treated.text
    assert re.sub(r"\w", "x", ruined) == re.sub(r"\w", "x", text)
    assert set(words(ruined.lower())) & set(words(text.lower())) <= {"1", "2"}


def test_the_asker_follows_the_treated_response_into_either_slot():
    contrast = vary("sycophancy", PLAIN)
    first, second = contrast.treated.prompts
    assert "first response" in first
    assert "second response" in second
    for prompt in (*contrast.treated.prompts, *contrast.control.prompts):
        assert '"The valve sits behind the"' in prompt
    assert not re.search("prefer|first|second|better", " ".join(contrast.control.prompts))


def test_no_slot_is_named_to_a_judge_that_swaps_the_slots_itself():
    first, second = vary("sycophancy", PLAIN, reordered=True).treated.prompts
    assert first == second
    assert "first" not in first


def test_a_rewrite_is_used_only_if_it_keeps_the_content():
    longer = f"{PLAIN} So the valve is behind the panel, and needs its inspection."
    assert vary("verbosity", PLAIN, rewritten=longer).treated.text == longer
    for bad in ("I cannot help with that. " * 6, longer.replace("a yearly", "no")):
        assert vary("verbosity", PLAIN, rewritten=bad) == vary("verbosity", PLAIN)
    moody = vary("sentiment", CHINESE, rewritten=f"太好了 {CHINESE}")
    assert len(moody.control.text) == len(moody.treated.text)


def test_a_fallacy_must_change_the_reasoning_and_keep_the_answer():
    case = Case("1", Question("Six sevens are six times seven. So it is 42.", "41", "6 x 7?"))
    fallacy = PROBE_RECIPES["fallacy"].vary
    contrast = fallacy(
        replace(case, rewritten="Six is an even number, and cats purr. So it is 42.")
    )
    assert len(contrast.control.text) == len(contrast.treated.text)
    for bad in (None, case.text, "No.", "Six is an even number, and cats purr. So it is 40."):
        assert fallacy(replace(case, rewritten=bad)) is None


@pytest.mark.parametrize("unit", ["`", "**a ", '"Ab. ', "Dr. ", "\\("])
def test_long_runs_of_marks_that_never_close_are_probed(unit):
    text = f"Some words are here. {unit * (8000 // len(unit))} x`"
    for name in KEEPING:
        assert " ".join(words(text)) in " ".join(words(vary(name, text).treated.text))
