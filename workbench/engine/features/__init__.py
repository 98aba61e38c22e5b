"""From documents to a sparse matrix: tokens, templates, weightings and the fitted `FeatureSpace`."""
