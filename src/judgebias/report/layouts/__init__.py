"""One layout for each kind of result."""
