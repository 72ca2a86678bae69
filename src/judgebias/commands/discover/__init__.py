"""`discover`: what else sways a judge, from its logs and then by experiment."""
