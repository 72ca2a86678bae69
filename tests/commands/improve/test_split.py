import numpy as np
from hypothesis import given, strategies as st

from judgebias.commands.improve.calculation.split import groups, split
from judgebias.model.item_hashes import item_hashes
from judgebias.model.questions import Question


def hashes_of(prompts):
    return [
        item_hashes({"item": str(at), "prompt": prompt, "response": f"answer {at}"})
        for at, prompt in enumerate(prompts)
    ]


def dealt(prompts, cluster=None, seed=0, spent=()):
    cluster = np.arange(len(prompts)) if cluster is None else np.array(cluster)
    group = groups(cluster, [Question(f"answer {at}", None, one) for at, one in enumerate(prompts)])
    return split(group, hashes_of(prompts), seed, [at in spent for at in range(len(prompts))])


@given(st.lists(st.integers(0, 60), min_size=40, max_size=300), st.integers(0, 99))
def test_no_cluster_is_on_both_sides(cluster, seed):
    parts = dealt([f"q{at}" for at in range(len(cluster))], cluster, seed)
    assert sorted([*parts.choosing, *parts.held_out]) == list(range(len(cluster)))
    sides = [{cluster[row] for row in rows} for rows in (parts.choosing, parts.held_out)]
    assert sides[0].isdisjoint(sides[1])
    for look in parts.looks():
        assert {cluster[row] for row in look}.isdisjoint(
            cluster[row] for row in parts.choosing[len(look) :]
        )


def test_one_question_under_several_ids_is_one_item():
    parts = dealt([f"q{at // 3}" for at in range(210)])
    assert {*(parts.choosing // 3)}.isdisjoint(parts.held_out // 3)
    assert len({*parts.group}) == 70


def test_a_few_prompts_under_many_ids_are_not_joined():
    assert len({*dealt([f"q{at % 16}" for at in range(208)]).group}) == 208


def test_copies_of_an_exchange_are_one_item_however_many_and_however_spelled():
    popular = [Question("Yes.", None, one) for one in ("Is it open?", "is it open")] * 40
    others = [Question(f"answer {at}", None, "Is it open?") for at in range(100)]
    assert len({*groups(np.arange(180), popular + others)}) == 101


def test_a_greeting_in_every_session_does_not_make_them_one():
    turns = [Question(text, None) for at in range(50) for text in ("Hello!", f"answer {at}")]
    assert len({*groups(np.arange(100) // 2, turns)}) == 50


def test_one_instruction_for_all_joins_none_and_is_not_remembered():
    prompts = ["Summarise this."] * 200
    parts = dealt(prompts)
    assert (len(parts.choosing), len({*parts.group})) == (80, 200)
    remembered = [not parts.tuned_on.isdisjoint(own) for own in hashes_of(prompts)]
    assert np.flatnonzero(remembered).tolist() == sorted(parts.choosing)


def test_most_items_keep_their_side_when_labels_are_added_and_not_under_another_seed():
    prompts = [f"q{at}" for at in range(400)]
    before = {*dealt(prompts[:200]).choosing}
    assert len(before & {*dealt(prompts).choosing}) >= 72
    assert len(before & {*dealt(prompts[:200], seed=1).choosing}) < 48


def test_items_that_tuned_a_judge_prove_nothing():
    assert dealt([f"q{at}" for at in range(200)], spent=range(150)).held_out.min() == 150
