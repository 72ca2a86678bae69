"""Which pairs or responses people label, and what they see of each."""
