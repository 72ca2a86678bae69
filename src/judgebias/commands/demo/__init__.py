"""`demo`: a simulated A/B test, analysed as a user would."""
