"""Learners that estimate the probability of each class."""
