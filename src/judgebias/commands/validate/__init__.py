"""`validate`: whether a judge can be trusted, and which of several is best."""
