"""Points in a plane, and the real learners trained on them step by step."""
