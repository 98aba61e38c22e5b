"""Linear learners that seek a margin, or learn from their mistakes."""
