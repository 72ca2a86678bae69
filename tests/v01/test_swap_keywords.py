import threading

import pytest

from judgebias import RunError, swap_and_judge

ITEMS = [(number, "x" * number, "yyy") for number in range(1, 7)]


def longer(first, second):
    return "first" if len(first) >= len(second) else "second"


def test_keywords_change_no_pick():
    async def awaited(first, second):
        return longer(first, second)

    plain = swap_and_judge(ITEMS, longer)
    assert swap_and_judge(ITEMS, longer, concurrency=4, cache="c.db").equals(plain)
    assert swap_and_judge(ITEMS, awaited).equals(plain)
    assert swap_and_judge(ITEMS, longer, repeats=2)["repeat"].tolist() == [0, 1] * 6


def test_responses_of_any_type_reach_the_judge_in_the_callers_thread():
    seen = []

    def judge(first, second):
        seen.append((first, second, threading.current_thread()))
        return "tie"

    swap_and_judge([(1, {"k": 1}, 1), (2, {"k": 1}, "1")], judge, cache="c.db")
    assert [shown for *shown, _ in seen[::2]] == [[{"k": 1}, 1], [{"k": 1}, "1"]]
    assert {thread for *_, thread in seen} == {threading.current_thread()}
    with pytest.raises(ValueError, match="cache needs text"):
        swap_and_judge([(1, object(), 1)], judge, cache="c.db")


def test_the_judges_exception_propagates_and_the_cache_resumes():
    calls = []

    def judge(first, second):
        calls.append(first)
        return {}["boom"] if len(calls) == 6 else longer(first, second)

    with pytest.raises(KeyError) as stop:
        swap_and_judge(ITEMS, judge, cache="c.db")
    assert stop.value.partial["item_id"].tolist() == [1, 2]
    assert len(swap_and_judge(ITEMS, judge, cache="c.db")) == 6
    assert len(calls) == 13


def test_failures_are_kept_only_on_request():
    def judge(first, second):
        return "eh" if first == "x" else "tie"

    with pytest.raises(ValueError, match="'eh'"):
        swap_and_judge(ITEMS, judge, concurrency=2)
    with pytest.raises(RunError, match="1 of 12"):
        swap_and_judge(ITEMS, judge, max_failed=0.01)
    with pytest.warns(UserWarning, match="1 call failed"):
        assert swap_and_judge(ITEMS, judge, max_failed=0.1)["pick_ab"][0] == "error"


def test_a_model_by_name(server, capsys):
    assert swap_and_judge(ITEMS, "openai:m", base_url=server.url, dry_run=True).empty
    assert "12 calls to make" in capsys.readouterr().out
    assert not server.requests
    assert swap_and_judge(ITEMS, "openai:m", base_url=server.url)["inconsistent"].all()
