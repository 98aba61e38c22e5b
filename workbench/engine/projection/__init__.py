"""Placing documents in a plane, so that a decision boundary can be drawn."""
