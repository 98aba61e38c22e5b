"""Model files, as front ends use them."""

import os

from workbench.engine.base.progress import Progress
from workbench.engine.model.model import Model
from workbench.engine.model.packing import MODEL_VERSION, read_contents, save_model

__all__ = ["MODEL_VERSION", "load_model", "save_model"]


def load_model(path: str | os.PathLike[str], progress: Progress) -> Model:
    return Model(**vars(read_contents(path, progress)))
