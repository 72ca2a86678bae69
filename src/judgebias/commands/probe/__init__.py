"""`probe`: experiments on a live judge."""
