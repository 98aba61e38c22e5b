"""The path by which pickles of the first release name the estimator."""

from workbench.engine.workflows.estimator import TextClassifier as TextClassifier
