"""Dividing a corpus into training, development and test sets, and keeping the test set unseen."""
