"""A model on a Dask cluster. This computer reads and writes, and the workers score slices of the texts."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.cluster.context import WorkerContext
from workbench.engine.cluster.opening import open_cluster
from workbench.engine.cluster.plain import from_plain, to_plain
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.for_workers import FilesForWorkers
from workbench.engine.features.templates.embedding import Pretrained
from workbench.engine.model.columns import as_in_training
from workbench.engine.model.model import Model, load_model, model_to_bytes
from workbench.engine.model.predicting import with_warnings
from workbench.engine.model.predictions import Predictions

if TYPE_CHECKING:
    from workbench.engine.cluster.connection import Cluster

# The texts in one task. A neural network is so much slower that even a small file is worth sharing out.
TEXTS_A_TASK, TEXTS_A_SLOW_TASK = 10_000, 500


def _set_up(saved: bytes, files: FilesForWorkers, worker: WorkerContext) -> tuple[Model, Path]:
    files.install(worker)
    (path := worker.folder / "sent.wbmodel").write_bytes(saved)
    return load_model(path, worker.progress), worker.folder


def send_model(model: Model, address: str, progress: Progress) -> "Cluster":
    """A cluster whose tasks are given this model, and a folder that they may use."""
    # These are the templates as they were trained, each with the very encoder that it needs.
    needs = next(iter(model.tasks.values())).preprocessor.needs
    templates = [each.as_trained(list(needs.get(each.name, ()))) for each in model.recipe.features.templates]
    setup = partial(_set_up, model_to_bytes(model, progress), FilesForWorkers.of(templates, progress))
    return open_cluster(address, setup, progress)


def _packed(found: Predictions, sent: Corpus | None) -> dict[str, Any]:
    """Of the corpus, only what the model has changed is sent back, such as the target words that it found."""
    packed = {each.name: getattr(found, each.name) for each in fields(found)}
    del packed["model"], packed["corpus"]
    scored = found.cache.corpus
    changed = {
        name: value
        for name, value in to_plain(scored).items()
        if sent is None or (name in ("texts", "targets", "tasks") and value is not getattr(sent, name))
    }
    return packed | {
        "cache": changed,
        "tagged": None if found.tagged is None else _packed(found.tagged, None),
    }


def _unpacked(packed: dict[str, Any], model: Model, sent: Corpus | None) -> Predictions:
    corpus = from_plain(packed["cache"]) if sent is None else replace(sent, **packed["cache"])
    tagged = packed["tagged"] and _unpacked(packed["tagged"], model, None)
    own: dict[str, Any] = {"cache": FeatureCache(corpus, one_recipe=True), "tagged": tagged}
    return Predictions(model, corpus, **packed | own)


def _score(
    shared: tuple[Model, Path], progress: Progress, plain: dict[str, Any], for_review: bool
) -> dict[str, Any]:
    found = shared[0].apply(corpus := from_plain(plain), progress)
    if for_review:
        found = replace(found, unfamiliar=found.for_output().for_review(progress).unfamiliar)
    return _packed(found, corpus)


def _slices(model: Model, corpus: Corpus) -> Iterator[tuple[Corpus, bool]]:
    """Each with whether it is the last."""
    slow = model.learner.costly or any(
        isinstance(each, Pretrained) for each in model.recipe.features.templates
    )
    size = TEXTS_A_SLOW_TASK if slow else TEXTS_A_TASK
    # A slice could end in the middle of a sentence.
    if len(corpus) <= size or model.has_sequences or corpus.has_sequences:
        yield corpus, True
        return
    for start in range(0, len(corpus), size):
        yield corpus.take(np.arange(start, min(start + size, len(corpus)))), start + size >= len(corpus)


def predictions_on(
    cluster: "Cluster", model: Model, corpora: Iterable[Corpus], progress: Progress, for_review: bool
) -> Iterator[Predictions]:
    """What `model.apply` gives for each corpus. With `for_review`, the unfamiliar texts are flagged too."""

    def calls() -> Iterator[tuple[tuple[Corpus, Corpus, bool], tuple[Any, ...]]]:
        for given in corpora:
            for some, is_last in _slices(model, as_in_training(model, given, progress.quiet())):
                read = some if model.fields else replace(some, numbers=None)
                yield (given, some, is_last), (to_plain(read), for_review)

    parts: list[Predictions] = []
    for (given, some, is_last), packed in cluster.map(_score, calls(), progress):
        parts.append(_unpacked(packed, model, some))
        if is_last:
            yield with_warnings(replace(Predictions.joined(parts), corpus=given))
            parts = []
        else:
            done = sum(map(len, parts))
            progress.update(f"Labelled {done:,} of {len(given):,} on {cluster.address}", done / len(given))
