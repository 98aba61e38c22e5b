"""How a model does on new texts that have labels, and what has changed since it learnt."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.engine.applying.results import Results
from workbench.engine.applying.trust import Trust
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.relabelling import Answers
from workbench.engine.corpus.renaming import spelt_like
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.parts import tally
from workbench.engine.labelling.text_map import word_template
from workbench.engine.model.model import Model, said
from workbench.engine.model.schemes.class_scores import ClassScores, scores_of_counts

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
    scored: int
    accuracy: float
    interval: tuple[float, float]
    macro_f1: float
    # On held-out texts of the training corpus.
    earlier: float | None
    # The share of a class's texts that is found, and the share of texts that hold a word.
    classes: list[Change]
    words: list[Change]

    def sentences(self) -> list[str]:
        def moves(changes: list[Change], places: int) -> str:
            return ", ".join(
                f"{each.name:.40} ({each.before:.{places}%} to {each.now:.{places}%})" for each in changes[:5]
            )

        low, high = self.interval
        before = "" if self.earlier is None else f", against {self.earlier:.1%} when it was trained"
        said = [
            f"It agrees with {self.accuracy:.1%} of the {self.scored:,} labels that came with these texts "
            f"({100 * low:.1f} to {100 * high:.1f}){before}."
        ]
        said += (
            [f"Classes that it finds more or less often: {moves(self.classes, 0)}."] if self.classes else []
        )
        return said + ([f"Words in more or fewer texts: {moves(self.words, 1)}."] if self.words else [])


class DriftCount:
    """Gathers batch after batch."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._pairs: Counter[tuple[Answers, Answers]] = Counter()
        self._words: Counter[str] = Counter()
        self._texts = 0

    def add(self, results: Results, progress: Progress) -> None:
        corpus = spelt_like(results.corpus, self._model.classes)
        rows = corpus.labelled_by(*origins.BY_PEOPLE).tolist()
        for row in rows:
            given, answers = results.said[row], corpus.labels[row]
            if not self._model.multi_label:
                answers = given if given and given[0] in answers else answers[:1]
            self._pairs[answers, given] += 1
        template = self._model.recipe.template(word_template(results.targeted).name)
        if rows and template and self._texts < _MOST_COUNTED:
            (block,) = FeatureCache(results.targeted).blocks(
                template, self._model.recipe.options.wording, progress.quiet()
            )
            found, counts = tally(block, np.arange(len(corpus)), progress)
            self._words.update(
                dict(zip(block.vocabulary.strings[found].tolist(), counts.tolist(), strict=True))
            )
            self._texts += len(corpus)

    def drift(self, trust: Trust) -> Drift | None:
        """None unless most of the texts' labels are ones that the model gives."""
        classes, total = self._model.classes, self._pairs.total()
        known = {*classes, NONE}
        if 2 * sum(count for (truth, _), count in self._pairs.items() if known.intersection(truth)) <= total:
            return None
        right = sum(count for (truth, given), count in self._pairs.items() if set(truth) == set(given))
        now = _class_scores(self._pairs, classes)
        before = _class_scores(
            Counter(zip(said(trust.truth, classes), said(trust.predicted, classes), strict=True)), classes
        )
        recalls = [
            (Change(name, before.recall[at], now.recall[at]), before.support[at], now.support[at])
            for at, name in enumerate(classes)
        ]
        earlier = trust.right()
        return Drift(
            total,
            right / total,
            wilson_interval(right, total),
            now.macro_f1,
            earlier[0] if earlier else None,
            _largest(recalls, _CLASS_MOVE),
            self._changed_words(),
        )

    def _changed_words(self) -> list[Change]:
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


def _class_scores(pairs: Counter[tuple[Answers, Answers]], classes: list[str]) -> ClassScores:
    """The model's classes come first."""
    right, support, chosen = counts = Counter[str](), Counter[str](), Counter[str]()
    for (truth, given), count in pairs.items():
        for counter, names in ((right, set(truth) & set(given)), (support, set(truth)), (chosen, set(given))):
            counter.update(dict.fromkeys(names, count))
    every = [name for name in dict.fromkeys([*classes, *support]) if name != NONE]
    return scores_of_counts(*(np.array([counter[name] for name in every]) for counter in counts))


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
