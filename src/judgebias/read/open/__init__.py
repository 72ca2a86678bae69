"""The first stage: a file or frame as a relation whose columns have no meaning yet."""
