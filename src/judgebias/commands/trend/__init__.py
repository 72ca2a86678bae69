"""`trend`: how the true pass rate or mean has moved."""
