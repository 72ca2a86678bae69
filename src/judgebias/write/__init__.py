"""Files for users: whole or not at all, never over people's work, with text kept as text."""
