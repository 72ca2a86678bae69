"""Estimators and tests: arrays in, numbers out. Nothing here knows of judges.

Each module opens with what it estimates and what it assumes. Nearly all assume that rows come in
clusters, which are independent draws from one population, while rows within a cluster may be
correlated in any way. Intervals speak of that population, and most are approximate.
"""
