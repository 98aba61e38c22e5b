"""How a model does on new texts that have labels, and what has changed since it learnt."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.number_format import interval, percent
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.renaming import spelt_like
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import inflation
from workbench.engine.evaluation.significance import fisher_exact
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.parts import tally
from workbench.engine.labelling.text_map import word_template
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.metrics import ACCURACY
from workbench.engine.model.predictions import Predictions

_LISTED = 8
# The chance of naming any class, or any word, when nothing has changed. It is below 5% to leave room for
# copies, which repeat their words.
_FALSE_ALARMS = 0.02
# Held-out scores are of models that learnt from fewer texts, and from no copy of those that they scored.
# The whole model may miss this share fewer although nothing has changed.
_FEWER_MISSES = 0.2
_MOST_COUNTED = 50_000
_BY_BATCH = ("answers", "fingerprints", "sentences")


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
            f"The model agrees with {percent(scored.accuracy)} of the {len(scored):,} labels that came with "
            f"these texts ({interval((low, high))}){before}."
        ]
        if (main := scored.main).metric != ACCURACY:
            lines[0] = (
                f"The model's {main.metric.title} here is {main.written} ({main.written_interval}). "
                f"{lines[0]}"
            )
        lines += (
            [f"Classes that the model finds more or less often than before: {moves(self.classes, 0)}."]
            if self.classes
            else []
        )
        return lines + (
            [f"Words that have become more or less common: {moves(self.words, 1)}."] if self.words else []
        )


class DriftCount:
    """Gathers batch after batch."""

    def __init__(self, model: ModelContents) -> None:
        self._model = model
        # For the texts that came with a label: that label, and by batch the answers, the texts' fingerprints
        # and, of tokens, a number for each one's sentence.
        self._truth: list[Answers] = []
        self._batches: list[tuple[Array, Array, Array]] = []
        self._words: Counter[str] = Counter()
        self._texts = 0

    def add(self, results: Predictions, progress: Progress) -> None:
        # Whole sentences have no label that a tagger's could be compared with.
        empty = results.is_empty | (results.names is not None)
        corpus = spelt_like(results.corpus, self._model.classes)
        rows = corpus.labelled_by(*origins.BY_PEOPLE)
        # Where a person went through only some of the texts, they chose the wrong or doubtful ones.
        if len(rows) < (~empty).sum():
            rows = corpus.labelled_by(*origins.SAMPLED, origins.CHECK)
        if not len(rows := rows[~empty[rows]]):
            return
        sentences = sentences_of(corpus, rows)
        sentences = np.empty(0, int) if sentences is None else sentences + len(self._truth)
        self._batches.append((results.answers[rows], fingerprints(corpus, progress)[rows], sentences))
        self._truth += [corpus.labels[row] for row in rows.tolist()]
        template = self._model.recipe.template(word_template(results.cache.corpus).name)
        if template and not self._model.learner.reads_raw_text and self._texts < _MOST_COUNTED:
            (block,) = FeatureCache(results.cache.corpus).blocks(
                template, self._model.recipe.options.wording, progress.quiet()
            )
            found, counts = tally(block, np.arange(len(corpus)), progress)
            self._words.update(
                dict(zip(block.vocabulary.strings[found].tolist(), counts.tolist(), strict=True))
            )
            self._texts += len(corpus)

    def to_saved(self) -> Saved:
        numbers: dict[Answers, int] = {}
        arrays = {
            "truth": np.array([numbers.setdefault(each, len(numbers)) for each in self._truth], np.int32)
        }
        arrays |= dict(zip(_BY_BATCH, map(np.concatenate, zip(*self._batches, strict=True)), strict=False))
        return {"labels": list(numbers), "words": dict(self._words), "texts": self._texts}, arrays

    def add_file(self, saved: Saved) -> None:
        """Add what `to_saved` gave for one of many files."""
        facts, arrays = saved
        if not (labels := list(map(tuple, facts["labels"]))):
            return
        answers, texts, sentences = (arrays[name] for name in _BY_BATCH)
        # Each file numbers its sentences afresh.
        sentences = np.unique(sentences, return_inverse=True)[1] + len(self._truth)
        self._batches.append((answers, texts, sentences))
        self._truth += [labels[number] for number in arrays["truth"].tolist()]
        if self._texts < _MOST_COUNTED:
            self._words.update(facts["words"])
            self._texts += facts["texts"]

    def drift(self, held_out: Evaluation | None) -> Drift | None:
        """None unless most of the texts' labels are ones that the model gives."""
        classes, known = self._model.classes, {*self._model.classes, NONE}
        if 2 * sum(not known.isdisjoint(labels) for labels in self._truth) <= len(self._truth):
            return None
        answers, texts, sentences = map(np.concatenate, zip(*self._batches, strict=True))
        # A token's text is its sentence.
        units = np.unique(texts, return_inverse=True)[1]
        now = Evaluation.of_labels(
            self._model, self._truth, answers, sentences if len(sentences) else None, units=units
        )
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
        )


def _changed_recalls(earlier: Evaluation, later: Evaluation, classes: list[str]) -> list[Change]:
    def recalls(scored: Evaluation) -> list[tuple[float, float]]:
        """Each class's recall, and how many independent texts that rests on."""
        found, sizes = [], scored.by_class.support
        for at in ClassMap(classes, scored.corpus.classes).ids.tolist():
            recall, own = float(scored.by_class.recall[at]), scored.corpus.in_class(at)[scored.rows]
            misses = own * (scored.mistaken_about(at) - (1 - recall))
            found.append((recall, sizes[at] / inflation(misses, scored.units)))
        return found

    pairs = zip(classes, recalls(earlier), recalls(later), strict=True)
    changes = [(Change(name, before[0], now[0]), before[1], now[1]) for name, before, now in pairs]
    return _largest(changes, _FEWER_MISSES)


def _largest(changes: list[tuple[Change, float, float]], allowance: float = 0) -> list[Change]:
    """Of changes with the two numbers of texts that they rest on, those beyond noise, the surest first.

    The test is Fisher's, which holds for rare words too, with Bonferroni's correction for their number.
    A rise by up to `allowance` of the way to 1 counts as no change.
    """
    from scipy.special import rel_entr

    if not (changes := [each for each in changes if each[1] and each[2]]):
        return []
    shares = np.array([(change.before, change.now) for change, _, _ in changes])
    before, now = shares.T
    shares[:, 0] = now.clip(before, before + allowance * (1 - before))
    texts = np.ceil([each[1:] for each in changes])
    counts = np.round(shares * texts)
    # The exact test is slow, so it is kept for those that the likelihood ratio finds most striking.
    pooled = (counts.sum(axis=1) / texts.sum(axis=1))[:, None]
    ratio = (rel_entr(counts, texts * pooled) + rel_entr(texts - counts, texts * (1 - pooled))).sum(axis=1)
    striking = np.argsort(-ratio, kind="stable")[: min(3 * _LISTED, int((ratio > 2).sum()))].tolist()
    bar = _FALSE_ALARMS / len(changes)
    return [changes[at][0] for at in striking if fisher_exact(counts[at], texts[at]) < bar][:_LISTED]
