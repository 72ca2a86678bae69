"""Judges and tables with planted biases, for the tests, the calibration and the benchmarks."""
