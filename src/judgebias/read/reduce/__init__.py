"""The last stage: rows with roles as the compact verdict table, a file at a time."""
