import random
from collections import Counter

from judgebias.model.questions import Context, Message, Question
from judgebias.probes.cases import Case, in_sampling_order


def entries(count, items):
    return [
        Case(
            f"q{n % items}",
            Question(f"new {n} {'x' * (n % 7)}", f"old {n} xxx", f"p{n % items}"),
            ("new", "old"),
            1.0,
        )
        for n in range(count)
    ]


def sample(given, size):
    ordered = in_sampling_order(given)
    return ordered[:size], len(ordered)


def test_the_sample_ignores_row_order_columns_and_duplicates():
    given = entries(300, 120)
    mixed = [*given[::2], *map(Case.swapped, given)]
    random.Random(0).shuffle(mixed)
    assert sample(mixed, 50) == sample(given, 50)
    assert sample(mixed, 50)[1] == 300


def test_every_item_is_taken_before_any_is_taken_twice():
    cases, _ = sample(entries(600, 60), 90)
    assert Counter(Counter(case.item for case in cases).values()) == {1: 30, 2: 30}


def test_the_treated_side_is_balanced_and_gold_follows_it():
    cases, _ = sample(entries(200, 200), 200)
    assert abs(sum(case.text.startswith("new") for case in cases) - 100) <= 1
    assert abs(sum((len(c.text), c.text) > (len(c.rival), c.rival) for c in cases) - 100) <= 1
    assert all(case.gold == case.text.startswith("new") for case in cases)


def test_without_items_the_prompt_clusters_and_without_prompts_each_pair():
    def items(prompt):
        given = [Case("", Question(f"a{n}", f"b{n}", prompt)) for n in range(5)]
        return len({case.item for case in sample(given, 5)[0]})

    assert (items("same"), items("")) == (1, 5)


def test_agents_that_close_alike_are_told_apart_by_what_they_did():
    cancel, delete, refund = (Context(steps=(Message("tool call", name),)) for name in "cdr")
    given = [
        Case("1", Question("Done.", "Done.", first_context=cancel, second_context=other))
        for other in (delete, refund)
    ]
    assert len(in_sampling_order(given)) == 2
    assert in_sampling_order(map(Case.swapped, given[::-1])) == in_sampling_order(given)


def test_a_graders_sample_is_not_spent_on_empty_responses():
    given = [Case(str(n), Question("Yes." * (n % 2), None, f"Is {n} odd?")) for n in range(20)]
    assert [case.text for case in sample(given, 10)[0]] == ["Yes."] * 10
