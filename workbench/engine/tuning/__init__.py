"""Searching for a better recipe by cross-validation within the training part."""
