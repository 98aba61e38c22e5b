"""Experiments in text classification and word-sense disambiguation."""
