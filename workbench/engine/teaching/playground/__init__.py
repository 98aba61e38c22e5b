"""Points in a plane, on which a learner can be watched step by step."""
