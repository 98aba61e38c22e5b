"""How good predictions are: scores, their intervals, and tests of a difference between them."""
