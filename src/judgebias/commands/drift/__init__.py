"""`drift`: whether a judge changed between two runs over the same responses."""
