"""What can be computed from a run: scores, curves, planes, explanations and comparisons."""
