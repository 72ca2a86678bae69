from statistics import mean

import pytest

from judgebias.commands.demo.simulation.experiment import experiment
from judgebias.commands.demo.simulation.judge import DETAIL, judge

NEW_WINS = {"a": 0, "tie": 0.5, "b": 1}


@pytest.fixture(scope="module")
def simulated():
    return experiment()


def test_it_is_seeded(simulated):
    assert experiment() == simulated
    assert experiment(1).pairs != simulated.pairs


def test_the_truth_can_be_counted_in_the_texts(simulated):
    leads = [
        len(DETAIL.findall(pair["response_b"])) - len(DETAIL.findall(pair["response_a"]))
        for pair in simulated.pairs
    ]
    counted = mean(1 if lead > 0 else 0.5 if lead == 0 else 0 for lead in leads)
    assert counted == pytest.approx(simulated.truth) == pytest.approx(0.54)


@pytest.mark.parametrize("seed", range(5))
def test_the_judge_overstates_it_whatever_the_seed(seed):
    rows = experiment(seed).verdicts
    assert mean(NEW_WINS[row["verdict_swapped"]] for row in rows) == pytest.approx(0.71, abs=0.04)
    assert 0.15 < mean(len(row["response_a"]) > len(row["response_b"]) for row in rows) < 0.4


def test_the_verdicts_are_those_of_the_judge_that_users_get(simulated):
    column = {"first": "b", "second": "a", "tie": "tie"}
    for row in simulated.verdicts:
        slot = judge(row["response_b"], row["response_a"], row["prompt"])
        assert column[slot] == row["verdict_swapped"]


def test_every_item_asks_its_own_question(simulated):
    assert len({pair["prompt"] for pair in simulated.pairs}) == len(simulated.pairs)
