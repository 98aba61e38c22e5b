"""The functions that `workbench` exports, and the classes that they take and return."""

from workbench.api.applying import apply, apply_files, export, load_model
from workbench.api.reading import read
from workbench.api.training import ablate, allow_sending, evaluate, train, tune
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.model import Model
from workbench.engine.runs.run import Run

__all__ = [
    "Corpus",
    "Model",
    "Run",
    "WorkbenchError",
    "ablate",
    "allow_sending",
    "apply",
    "apply_files",
    "evaluate",
    "export",
    "load_model",
    "read",
    "train",
    "tune",
]
