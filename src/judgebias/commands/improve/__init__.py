"""`improve`: finds a judge that agrees with people more, and proves it."""
