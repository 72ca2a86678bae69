"""`plan`: how many pairs, or human labels, a decision needs."""
