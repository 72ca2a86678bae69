"""Judges and texts with planted biases and known truth."""
