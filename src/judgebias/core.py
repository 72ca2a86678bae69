"""The v0.1 API, under the module name that programs written for it import."""

from judgebias.v01.biases import (
    bootstrap_mean_ci,
    bootstrap_paired_delta_ci,
    diagnose,
    length_bias,
    position_bias,
    self_preference,
)
from judgebias.v01.results import BiasReport, BiasResult
from judgebias.v01.swap import swap_and_judge

__all__ = [
    "BiasReport",
    "BiasResult",
    "bootstrap_mean_ci",
    "bootstrap_paired_delta_ci",
    "diagnose",
    "length_bias",
    "position_bias",
    "self_preference",
    "swap_and_judge",
]
