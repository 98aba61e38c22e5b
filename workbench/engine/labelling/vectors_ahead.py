"""Computing a large sheet's vectors in stages, so that labelling can start on those that are ready."""

import time

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings.cluster_vectors import cluster_for_vectors
from workbench.engine.features.embeddings.lazy_vectors import FEW
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.codebook_data import reading_order, vector_templates
from workbench.engine.runs.experiment import Experiment

# The model and the map are made again after each stage, so a stage is never shorter than this.
_SHORTEST_STAGE_SECONDS = 2.0
_FIRST = 25


def next_stage(experiment: Experiment, recipe: Recipe, rows: Rows, done: int, progress: Progress) -> Rows:
    """At least double the `done` rows that have vectors. Returns all that have, which are a fair sample."""
    order, goal = reading_order(experiment.corpus, rows, progress), max(2 * done, 1)
    # The first call may download the encoder, and says so.
    experiment.cache.blocks_of(vector_templates(recipe), recipe.options.wording, progress, order[:1])
    # A cluster is worth using only for many texts at once.
    most = len(order) if cluster_for_vectors() else FEW
    until = time.monotonic() + _SHORTEST_STAGE_SECONDS
    while done < len(order) and (done < goal or time.monotonic() < until):
        progress.update(f"Reading the texts for meaning: {done:,} of {len(order):,}", done / len(order))
        some = order[done : done + int(np.clip(done // 2, _FIRST, most))]
        experiment.cache.blocks_of(vector_templates(recipe), recipe.options.wording, progress.quiet(), some)
        done += len(some)
    return np.sort(order[:done])
