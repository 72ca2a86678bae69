"""The marks in a written file, on which writing and reading must agree."""

VERSION = "judgebias_table"

VOTES_MARKER = "judgebias_votes"
"""The column that tells a file of votes from a verdict table. It holds the format's version."""

SEAL = "judgebias_seal"
"""The column or key with a digest of the file, which shows whether anyone has changed it."""

ESCAPED = "judgebias_escaped"
"""Filled in the rows in which each text that matches `IS_ESCAPED` was given an apostrophe."""

FORMULA = r"[ \t\r\n]*[=+@-]|[\t\r]"
"""How a text starts that a spreadsheet may run. Python and DuckDB read these patterns alike."""

IS_ESCAPED = rf"'+(?:{FORMULA}|\n)"
"""A spreadsheet saves a carriage return as a line feed."""
