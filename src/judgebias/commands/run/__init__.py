"""`run`: judge pairs in both orders, or grade responses, and write a verdict table."""
