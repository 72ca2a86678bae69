"""A quick seeded slice of the `context`, `own` and `plan` studies."""

import pytest

from calibration import context, own, plan

FIRST_OF_EACH = list({cell.measure: cell for cell in reversed(context.CELLS)}.values())


@pytest.mark.parametrize("cell", FIRST_OF_EACH, ids=lambda cell: cell.name)
@pytest.mark.slow
def test_the_figures_beside_the_main_ones_cover_their_truth(cell):
    shares = context.tally(cell, cell.sizes[0], 40, context.truths(cell, 40_000))
    assert min(share for (_, measure), share in shares.items() if measure == "coverage") >= 0.82
    assert all(share <= 0.15 for (_, measure), share in shares.items() if measure != "coverage")


def test_a_plan_from_a_pilot_with_labels_has_its_power():
    *_, warned, power = plan.study(plan.CELLS[-1], 50, 100_000)
    assert warned == 0
    assert 0.65 <= power <= 0.95


def test_the_offset_that_audit_prints_keeps_an_equal_system_from_winning():
    _, shares = own.study(own.CELLS[1], 25, 50_000)
    assert shares["with the limit", "coverage"] >= 0.9
    assert max(shares["with the limit", "better"], shares["offset alone", "better"]) <= 0.1
