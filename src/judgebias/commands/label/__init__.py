"""`label`: people vote, blind, on a sample of pairs or of single responses."""
