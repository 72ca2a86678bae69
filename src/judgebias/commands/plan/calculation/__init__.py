"""How many judged pairs, items or human labels a decision needs."""
