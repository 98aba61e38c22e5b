"""What a codebook does to the texts: which each class takes, which classes collide, and what fits none."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows, unit_rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import intersection
from workbench.engine.corpus.labels.origins import BY_PEOPLE
from workbench.engine.corpus.labels.sense_table import stored
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.features.cache import FeatureCache
from workbench.engine.labelling.text_map import TextMap
from workbench.engine.model.predictions import Predictions
from workbench.engine.runs.codebook_data import as_documents, unit_vectors, vector_templates

TYPICAL = 8
# Two classes compete for a text if their scores are this close, and it is among this share of closest calls.
_CLOSE, _CLOSEST = 2.0, 0.3
# A text fits no class if it, and its cluster too, have under these shares of the fit of the best tenth.
_POOR_FIT, _POOR_CLUSTER = 0.6, 0.55
# It does fit if its cosine with an example or a labelled text is above this.
_ALIKE = 0.6
_MOST_COMPARED, _SMALLEST_CLUSTER = 1000, 8


@dataclass(frozen=True, eq=False)
class Overlap:
    """Two classes, and the unlabelled texts that the model could give to either, the closest call first."""

    classes: tuple[str, str]
    rows: Rows

    def other_than(self, name: str) -> str:
        return self.classes[self.classes[0] == name]


@dataclass(frozen=True, eq=False)
class CodebookEffect:
    """These are the model's guesses, for showing. They are never stored as labels, and give no score."""

    # How many texts of the corpus each scored text stands for.
    scale: float
    counts: Mapping[str, int]
    typical: Mapping[str, Rows]
    # The largest first.
    overlaps: list[Overlap]
    # The worst fit first.
    misfits: Rows

    def in_all(self, count: int) -> int:
        return round(count * self.scale)

    def overlaps_of(self, name: str) -> list[Overlap]:
        return [each for each in self.overlaps if name in each.classes]


def codebook_effect(found: Predictions, text_map: TextMap | None, progress: Progress) -> CodebookEffect:
    corpus, classes = found.corpus, found.model.classes
    filled = np.array([bool(corpus.texts[row].strip()) for row in found.rows.tolist()], bool)
    free = filled & (found.predicted >= 0) & ~np.isin(found.rows, corpus.labelled_by(*BY_PEOPLE))
    typical = {}
    for class_id, name in enumerate(classes):
        progress.check()
        own = np.flatnonzero(filled & (found.predicted == class_id))
        typical[name] = _typical(found, own, class_id, text_map)
    misfits = NO_ROWS if text_map is None or corpus.tasks else _misfits(found, text_map, progress)
    misfits = misfits[np.isin(misfits, found.rows[free])]
    overlaps = _overlaps(found, np.flatnonzero(free & ~np.isin(found.rows, misfits)))
    return CodebookEffect(len(corpus) / max(len(found), 1), found.counts(), typical, overlaps, misfits)


def _typical(found: Predictions, positions: Array, class_id: int, text_map: TextMap | None) -> Rows:
    """Of the half that the model is surer of, those nearest the middle. The very surest are often odd."""
    surest = found.rows[positions[np.argsort(-found.scores[positions, class_id], kind="stable")]]
    if text_map is None or not len(at := text_map.positions(surest[: max(len(surest) // 2, TYPICAL)])):
        return surest[:TYPICAL]
    central = at[np.argsort(-(text_map.vectors[at] @ text_map.vectors[at].sum(axis=0)), kind="stable")]
    firsts = np.sort(np.unique(text_map.copies[central], return_index=True)[1])
    return text_map.rows[central[firsts[:TYPICAL]]]


def _overlaps(found: Predictions, positions: Array) -> list[Overlap]:
    if len(classes := found.model.classes) < 2 or not len(positions):
        return []
    scores, ids = stored(found.scores[positions])
    places = np.sort(np.argpartition(scores, -2, axis=1)[:, -2:], axis=1)
    # A word with one sense has no runner-up, and so an infinite gap.
    gaps = np.nan_to_num(np.abs(np.diff(np.take_along_axis(scores, places, axis=1))[:, 0]))
    pairs = np.take_along_axis(ids, places, axis=1)
    close = np.flatnonzero(gaps <= min(_CLOSE, np.quantile(gaps, _CLOSEST)))
    rows: dict[tuple[str, str], list[int]] = {}
    for at in close[np.argsort(gaps[close], kind="stable")].tolist():
        rows.setdefault((classes[pairs[at, 0]], classes[pairs[at, 1]]), []).append(found.rows[positions[at]])
    return sorted(
        (Overlap(pair, np.array(own)) for pair, own in rows.items()), key=lambda each: -len(each.rows)
    )


def _misfits(found: Predictions, text_map: TextMap, progress: Progress) -> Rows:
    corpus, recipe, quiet = found.corpus, found.model.recipe, progress.quiet()
    definitions = [corpus.codebook[name] for name in found.model.classes]
    phrases = [f"{each.name_in_words} {each.description}" for each in definitions]
    phrases += [text for each in definitions for text in each.examples]
    written, every = FeatureCache(as_documents(corpus, "", phrases)), np.arange(len(phrases))
    rows, known = intersection(found.rows, text_map.rows), intersection(corpus.learnable, found.rows)
    if not (vector_templates(recipe) and len(rows)):
        # By words alone, a text fits nothing if it shares none with the codebook or a labelled text.
        used = np.zeros(text_map.space.size)
        used[text_map.space.transform(written, every, quiet).indices] = 1
        used[text_map.words[text_map.positions(known)].indices] = 1
        return text_map.rows[text_map.words @ used == 0]
    descriptions, examples = np.split(unit_vectors(written, recipe, every, quiet), [len(definitions)])
    texts = unit_vectors(found.cache, recipe, rows, quiet)
    fit = _fit(texts, descriptions, found.predicted[np.searchsorted(found.rows, rows)])
    # One odd text is no missing class, so the texts round it must fit badly too.
    round_it = fit
    for cluster, _ in text_map.covers:
        if len(cluster := cluster[text_map.positions(rows)]) >= _SMALLEST_CLUSTER * cluster.max():
            round_it = (np.bincount(cluster, fit) / np.maximum(np.bincount(cluster), 1))[cluster]
    good = np.quantile(fit, 0.9)
    poor = np.flatnonzero((fit < _POOR_FIT * good) & (round_it < _POOR_CLUSTER * good))
    labelled = unit_vectors(found.cache, recipe, known[:: 1 + len(known) // _MOST_COMPARED], quiet)
    poor = poor[(texts[poor] @ np.vstack([examples, labelled]).T).max(axis=1, initial=0) < _ALIKE]
    return rows[poor[np.argsort(fit[poor], kind="stable")]]


def _fit(texts: Array, descriptions: Array, predicted: Array) -> Array:
    """Each text's cosine with the nearest class's core: the third of its texts most like its description."""
    cores = descriptions.copy()
    for class_id in np.unique(predicted[predicted >= 0]).tolist():
        own = texts[predicted == class_id]
        cores[class_id] = own[np.argsort(-(own @ descriptions[class_id]))[: max(len(own) // 3, 3)]].mean(
            axis=0
        )
    return (texts @ unit_rows(cores).T).max(axis=1)
