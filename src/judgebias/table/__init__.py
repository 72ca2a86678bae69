"""The verdict table, and how its rows become pairs and responses with their labels."""
