"""The page on this machine: each vote goes to its file as it is cast."""
