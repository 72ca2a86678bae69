"""A table's cell and a judge's reply share their words, but for the sets that say otherwise."""

import pytest

from judgebias.judge import replies
from judgebias.judge.backend import CallFailed, Task
from judgebias.model import verdict_words as words
from judgebias.model.questions import ScoreRange
from judgebias.read import spellings

PAIR, GRADE = Task(), Task(scale=ScoreRange(0, 1, pass_fail=True))


def in_reply(word, task):
    try:
        return replies.values(f"I have read it.\nVerdict: {word}", task)[0]
    except CallFailed:
        return None


def test_a_shared_verdict_means_the_same_in_both():
    shares = words.LETTERS | words.SLOTS | dict.fromkeys(words.TIES, 0.5)
    shares |= {f"{noun} b {wins}": 0 for noun in words.NOUNS for wins in words.WINS}
    assert {word: spellings.standard(word).value for word in shares} == shares
    assert {word: in_reply(word, PAIR) for word in shares} == shares


def test_a_shared_grade_means_the_same_in_both():
    grades = dict.fromkeys(words.PASS + words.YES, 1) | dict.fromkeys(words.FAIL + words.NO, 0)
    assert {word: spellings.worth(word) for word in grades} == grades
    assert {word: in_reply(word, GRADE) for word in grades} == grades


@pytest.mark.parametrize(
    "word",
    [
        *words.TABLE_ONLY_SLOTS,
        *words.TABLE_ONLY_TIES,
        *words.TABLE_ONLY_INCONSISTENT,
        *(f"{noun} a" for noun in words.TABLE_ONLY_NOUNS),
        *(f"a {wins}" for wins in words.TABLE_ONLY_WINS),
    ],
)
def test_a_tables_own_word_is_no_verdict_in_a_reply(word):
    assert spellings.standard(word) is not None
    assert in_reply(word, PAIR) is None


@pytest.mark.parametrize("wins", words.REPLY_ONLY_WINS)
def test_a_replys_own_word_is_no_verdict_in_a_table(wins):
    assert (in_reply(f"a {wins}", PAIR), spellings.standard(f"a {wins}")) == (1, None)
