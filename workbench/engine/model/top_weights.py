"""The features that are the strongest evidence for or against each class."""

from itertools import combinations

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.model.classifier import Classifier, ModelContents

_NEARLY = 0.85


def largest(values: Array, count: int) -> Array:
    """The positions of the largest values in order, ties by position, without sorting them all."""
    count = min(count, len(values))
    if not count:
        return np.empty(0, dtype=np.int64)
    floor = np.partition(values, -count)[-count]
    candidates = np.concatenate([np.flatnonzero(values > floor), np.flatnonzero(values == floor)[:count]])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def top_phrases(
    task: Classifier, label: str, count: int, sign: int = 1, search: str = ""
) -> list[tuple[str, float]]:
    """The phrases that score highest for a class, or with a `sign` of -1 lowest.

    A phrase is left out if some of its words alone score nearly as much.
    """
    phrases, found = task.parameters.scored_phrases(), list[tuple[str, float]]()
    strength = dict(
        zip(phrases.texts, (sign * phrases.scores[:, task.classes.index(label)]).tolist(), strict=True)
    )
    for text in sorted(strength, key=lambda each: -strength[each]):
        if len(found) == count or strength[text] <= 0:
            break
        words = text.split()
        parts = {" ".join(words[first:end]) for first, end in combinations(range(len(words) + 1), 2)} - {text}
        repeats = any(strength.get(part, 0) >= _NEARLY * strength[text] for part in parts)
        if search.lower() in text.lower() and (search or not repeats):
            found.append((text, sign * strength[text]))
    return found


def _phrase_weights(task: Classifier, count: int) -> dict[str, list[tuple[str, float]]]:
    return {
        name: [(f"phrase:{text}", score) for text, score in top_phrases(task, name, count)]
        for name in task.classes
    }


def top_weights(task: Classifier, count: int) -> dict[str, list[tuple[str, float]]]:
    """Each class's largest signed weights. A group, such as an embedding, counts once, by its length."""
    weights, groups = task.parameters.by_class(), task.space.groups
    single = np.ones(task.space.size, dtype=bool)
    for span in groups.values():
        single[span.start : span.stop] = False
    columns = np.flatnonzero(single)
    ranked = {}
    for class_id, name in enumerate(task.classes):
        own, kept = weights.lookup(class_id), weights.kept(class_id, columns)
        best = kept[largest(own[kept], count)]
        entries = list(zip(task.space.names(best), own[best].tolist(), strict=True))
        entries += [
            (group, float(np.linalg.norm(own[np.arange(span.start, span.stop)])))
            for group, span in groups.items()
        ]
        if phrases := task.parameters.phrases(class_id)[:count]:
            entries = [
                ("phrase:" + " ".join(word for _, word in task.space.readings(run)), value)
                for run, value in phrases
            ]
        ranked[name] = sorted(entries, key=lambda entry: -entry[1])[:count]
    return ranked


def model_weights(model: ModelContents, count: int) -> dict[str, list[tuple[str, float]]]:
    """`top_weights` over every task. A sense that several words share is named with its word."""
    ranked = _phrase_weights if "phrases" in model.learner.shows else top_weights
    if ranked is top_weights:
        model.learner.require("weights")
    shared = len(model.classes) < sum(len(task.classes) for task in model.tasks.values())
    return {
        f"{word} {name}" if shared else name: entries
        for word, task in model.tasks.items()
        for name, entries in ranked(task, count).items()
    }
