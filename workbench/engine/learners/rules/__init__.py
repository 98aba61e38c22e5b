"""Learners whose models are rules: the decision tree and the decision list."""
