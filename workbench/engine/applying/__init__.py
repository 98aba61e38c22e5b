"""Putting a model to work: what to review, the classes' shares, labels that come back, and export."""
