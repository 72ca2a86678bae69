"""Records in, the same records with their sentences out. Nothing here calculates."""
