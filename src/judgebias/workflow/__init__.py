"""The steps that commands share: taking options, loading, calling a judge, gating and writing."""
