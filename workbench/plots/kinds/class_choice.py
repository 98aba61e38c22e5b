"""The classes that the user named for a plot."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.plots.canvas.choices import Choices


def chosen_class_ids(corpus: Corpus, choices: Choices) -> Array:
    """Indices in `corpus.classes`; empty when none was named."""
    for name in choices.classes:
        if name not in corpus.classes:
            raise WorkbenchError(f'There is no class "{name}". Choose from: {", ".join(corpus.classes)}.')
    return np.array([corpus.classes.index(name) for name in choices.classes], dtype=np.int64)
