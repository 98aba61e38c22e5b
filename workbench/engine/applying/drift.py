"""How a model does on new texts that have labels, and what has changed since it learnt."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.number_format import interval, percent
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.renaming import spelt_like
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.parts import tally
from workbench.engine.labelling.text_map import word_template
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.predictions import Predictions

_LISTED = 8
# In standard errors. Thousands of words are compared, so a word must move further than a class.
_CLASS_MOVE, _WORD_MOVE = 2, 4
_MOST_COUNTED = 50_000


@dataclass(frozen=True)
class Change:
    name: str
    before: float
    now: float


@dataclass(frozen=True)
class Drift:
    evaluation: Evaluation
    # The accuracy on held-out texts of the training corpus.
    earlier: float | None
    # The share of a class's texts that is found, and the share of texts that hold a word.
    classes: list[Change]
    words: list[Change]

    def sentences(self) -> list[str]:
        def moves(changes: list[Change], places: int) -> str:
            return ", ".join(
                f"{each.name:.40} ({each.before:.{places}%} to {each.now:.{places}%})" for each in changes[:5]
            )

        scored, (low, high) = self.evaluation, self.evaluation.interval
        before = "" if self.earlier is None else f", against {percent(self.earlier)} when it was trained"
        lines = [
            f"It agrees with {percent(scored.accuracy)} of the {scored.documents:,} labels that came with "
            f"these texts ({interval((low, high))}){before}."
        ]
        lines += (
            [f"Classes that it finds more or less often: {moves(self.classes, 0)}."] if self.classes else []
        )
        return lines + ([f"Words in more or fewer texts: {moves(self.words, 1)}."] if self.words else [])


class DriftCount:
    """Gathers batch after batch."""

    def __init__(self, model: ModelContents) -> None:
        self._model = model
        self._pairs: Counter[tuple[Answers, Answers]] = Counter()
        self._words: Counter[str] = Counter()
        self._texts = 0

    def add(self, results: Predictions, progress: Progress) -> None:
        # Whole sentences have no label that a tagger's could be compared with.
        empty = results.is_empty | (results.names is not None)
        corpus = spelt_like(results.corpus, self._model.classes)
        rows = [row for row in corpus.labelled_by(*origins.BY_PEOPLE).tolist() if not empty[row]]
        self._pairs.update((corpus.labels[row], results.record.labels[row]) for row in rows)
        template = self._model.recipe.template(word_template(results.cache.corpus).name)
        if rows and template and self._model.learner.reads != "text" and self._texts < _MOST_COUNTED:
            (block,) = FeatureCache(results.cache.corpus).blocks(
                template, self._model.recipe.options.wording, progress.quiet()
            )
            found, counts = tally(block, np.arange(len(corpus)), progress)
            self._words.update(
                dict(zip(block.vocabulary.strings[found].tolist(), counts.tolist(), strict=True))
            )
            self._texts += len(corpus)

    def drift(self, held_out: Evaluation | None) -> Drift | None:
        """None unless most of the texts' labels are ones that the model gives."""
        classes, total = self._model.classes, self._pairs.total()
        known = {*classes, NONE}
        if 2 * sum(count for (truth, _), count in self._pairs.items() if known.intersection(truth)) <= total:
            return None
        truth, given = zip(*self._pairs, strict=True)
        answers, counts = self._model.scheme.encode(given, classes), np.array(list(self._pairs.values()))
        now = Evaluation.of_labels(self._model, truth, answers, weights=counts)
        moved = _changed_recalls(held_out, now, classes) if held_out else []
        return Drift(now, held_out.accuracy if held_out else None, moved, self._changed_words())

    def _changed_words(self) -> list[Change]:
        # Such a model counted the words of its codebook too, which are no sample of any texts.
        if self._model.recipe.learner.reads_codebook:
            return []
        before, learnt = Counter[str](), 0
        for task in self._model.tasks.values() if self._texts else ():
            columns = np.array(
                task.space.ranges.get("context" if self._model.has_senses else "words", []), np.intp
            )
            words = (name.partition(":")[2] for name in task.space.names(columns))
            before.update(dict(zip(words, task.space.document_frequency[columns].tolist(), strict=True)))
            learnt += task.documents
        # Selection or a ban may have taken a common word out of the model, so that its absence says nothing.
        options = self._model.recipe.options
        compared = before.keys() if options.select or options.banned else before.keys() | self._words.keys()
        return _largest(
            [
                (Change(word, before[word] / learnt, self._words[word] / self._texts), learnt, self._texts)
                for word in sorted(compared)
                if before[word] + self._words[word] >= 5 and any(map(str.isalpha, word))
            ],
            _WORD_MOVE,
        )


def _changed_recalls(earlier: Evaluation, later: Evaluation, classes: list[str]) -> list[Change]:
    before, now = earlier.by_class, later.by_class
    ids = zip(
        classes, *(ClassMap(classes, each.corpus.classes).ids for each in (earlier, later)), strict=True
    )
    changes = [
        (Change(name, before.recall[a], now.recall[b]), before.support[a], now.support[b])
        for name, a, b in ids
    ]
    return _largest(changes, _CLASS_MOVE)


def _largest(changes: list[tuple[Change, int, int]], least: float) -> list[Change]:
    """Of changes with the two counts that they rest on, those beyond noise."""

    def size(change: Change, before: int, now: int) -> float:
        if not (before and now):
            return 0
        pooled = (change.before * before + change.now * now) / (before + now)
        return (
            abs(change.now - change.before)
            / max(pooled * (1 - pooled) * (1 / before + 1 / now), 1e-12) ** 0.5
        )

    ranked = sorted(changes, key=lambda each: -size(*each))[:_LISTED]
    return [each[0] for each in ranked if size(*each) >= least]
