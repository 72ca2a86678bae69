"""`estimate`: each system's pass rate or mean, as judged and as people would give it."""
