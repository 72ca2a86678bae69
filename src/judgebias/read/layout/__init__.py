"""The third stage: which judgments a row holds, and which column plays which role in them."""
