"""`rank`: a leaderboard of many systems, as judged and with style held equal."""
