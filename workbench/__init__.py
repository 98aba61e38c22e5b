"""Experiments in text classification and word-sense disambiguation.

The public API is what this module exports. Everything in its submodules is internal.

>>> import workbench
>>> corpus = workbench.read("sample:spam")
>>> model = workbench.train(corpus, learner="naive-bayes", templates=["words"])
>>> model.predict(["call now to claim your free prize"])
['spam']
"""

import importlib
from typing import TYPE_CHECKING, Any

from workbench.engine.base.version import __version__

if TYPE_CHECKING:
    from workbench.api import (
        ablate,
        allow_sending,
        apply,
        apply_files,
        evaluate,
        export,
        load_model,
        read,
        train,
        tune,
    )
    from workbench.engine.base.errors import WorkbenchError
    from workbench.engine.base.options import option
    from workbench.engine.corpus.corpus import Corpus
    from workbench.engine.features.templates import register_template
    from workbench.engine.features.templates.document import DocumentTemplate, Feature
    from workbench.engine.model.model import Model
    from workbench.engine.runs.run import Run
    from workbench.engine.workflows.estimator import TextClassifier as TextClassifier

__all__ = [
    "Corpus",
    "DocumentTemplate",
    "Feature",
    "Model",
    "Run",
    "WorkbenchError",
    "__version__",
    "ablate",
    "allow_sending",
    "apply",
    "apply_files",
    "evaluate",
    "export",
    "load_model",
    "option",
    "read",
    "register_template",
    "train",
    "tune",
]

# Names load on first use, so that the window can be painted before the engine is imported.
_HOMES = {
    "DocumentTemplate": "workbench.engine.features.templates.document",
    "Feature": "workbench.engine.features.templates.document",
    # Not in __all__, so that `from workbench import *` works without scikit-learn.
    "TextClassifier": "workbench.engine.workflows.estimator",
    "option": "workbench.engine.base.options",
    "register_template": "workbench.engine.features.templates",
}


def __getattr__(name: str) -> Any:
    if name not in __all__ and name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES.get(name, "workbench.api")), name)


def __dir__() -> list[str]:
    return sorted(__all__)
