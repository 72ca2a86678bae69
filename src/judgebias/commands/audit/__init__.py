"""`audit`: which biases a judge's logged verdicts show."""
