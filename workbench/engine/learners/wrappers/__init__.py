"""Wrappers that let any learner take several labels for a text, or ordered labels."""
