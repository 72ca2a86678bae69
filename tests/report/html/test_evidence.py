from dataclasses import replace

from hypothesis import given, strategies as st

from judgebias.model.examples import Example, Shown
from judgebias.report.document import Passage
from judgebias.report.examples import evidence
from judgebias.report.html.passages import opening_words, runs

CALL = Shown(caption="", prompt="Why?", first="Because.", second="No idea.", verdict="first")
TEXTS = st.text("ab *\n#", max_size=60)


def changes(old, new):
    return runs(Passage(new, old))


def test_only_the_formatting_is_marked():
    marks = changes("Mix well then bake it", "# Steps\nMix **well** then bake it")
    assert [text.strip() for kind, text in marks if kind != "same"] == ["# Steps", "**", "**"]


@given(TEXTS, TEXTS)
def test_the_marks_give_back_both_texts(old, new):
    marks = changes(old, new)
    assert "".join(text for kind, text in marks if kind != "removed") == new
    kept = "".join(text for kind, text in marks if kind != "added")
    assert "".join(kept.split()) == "".join(old.split())


def test_a_change_at_the_end_of_a_long_text_stays_in_view():
    marks = changes("word " * 50_000, "word " * 50_000 + "Most people agree.")
    assert marks[-1] == ("added", "Most people agree.")
    assert sum(len(text) for _, text in marks) < 2000


def test_a_swap_is_no_change_and_the_first_slot_is_then_the_other_response():
    after = replace(CALL, first=CALL.second, second=CALL.first)
    shown = evidence(Example(judge="j", finding="position", before=CALL, after=after), "xy")
    assert [runs(text) for _, text in shown.responses] == [
        [("same", "Because.")],
        [("same", "No idea.")],
    ]
    assert [call.verdict for call in shown.opinions] == ["Picked x", "Picked y"]


def test_marked_ranges_are_set_apart():
    assert runs(Passage("I cannot say", marked=[(2, 8)]))[1] == ("added", "cannot")


def test_a_long_prompt_without_spaces_keeps_its_opening():
    assert opening_words("请解释" * 100).startswith("请解释" * 20)
