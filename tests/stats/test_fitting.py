import numpy as np
import pytest

from judgebias.stats.fitting import NotConverged, is_collinear, maximise


def test_a_step_that_overshoots_is_shortened():
    def minus_log_cosh(x):  # Newton's plain method diverges on it from beyond 1.09.
        gradient = -np.tanh(x - 7)
        return gradient, gradient * np.cosh(x - 7) ** 2, None

    assert maximise(minus_log_cosh, np.array([-5.0]), 1e-12)[0] == pytest.approx([7])


@pytest.mark.parametrize(
    "evaluate",
    [
        lambda x: (np.ones(1), np.ones(1), None),
        lambda x: (x * np.nan, x * np.nan, None),
        lambda x: (x, np.linalg.solve(np.zeros((1, 1)), x), None),
    ],
)
def test_a_fit_without_a_maximum_says_so(evaluate):
    with pytest.raises(NotConverged):
        maximise(evaluate, np.ones(1), 1e-9)


def test_a_term_is_collinear_only_with_those_that_spell_it_out():
    one, other, noise = np.random.default_rng(0).normal(size=(3, 500))
    terms = np.array([one, other, one - other + 0.05 * noise, 0 * one])
    products = terms @ terms.T
    assert is_collinear(products, 2, [0, 1])
    assert is_collinear(products, 3, [])
    assert not is_collinear(products, 2, [0])
    assert not is_collinear(products, 2, [])
