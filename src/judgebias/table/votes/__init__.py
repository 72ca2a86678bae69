"""Saved votes, matched again to the table that they were drawn from."""
