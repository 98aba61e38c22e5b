"""Corpora, features, learners and their evaluation. Nothing here imports Qt."""
