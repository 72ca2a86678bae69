"""From labels and judges' verdicts to a split, a choice and a decision."""
