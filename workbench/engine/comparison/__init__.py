"""Comparing runs: two at a time, by ablation, along a curve, or across all learners."""
