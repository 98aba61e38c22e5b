"""The path by which pickles of the first release name a model's loader."""

from workbench.engine.model.model import model_from_bytes as model_from_bytes
