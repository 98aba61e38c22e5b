"""An explanation laid back over the words of its document."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.marks import Span
from workbench.engine.corpus.sentences import sentence_rows
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.explanation.tagging import Tagging, tagging_of
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.of_document import word_spans
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.token_sequences import TokenSequences
from workbench.engine.model.classifier import Classifier, ModelContents
from workbench.engine.model.contributions import Explanation, explain_all
from workbench.engine.model.predicting import predict
from workbench.engine.runs.held_out import model_that_scored
from workbench.engine.runs.run import Run

# Features are traced back to the words of only this much of a text. All of it is scored.
SHADED_CHARACTERS = 10_000
# A word is left plain if it has less than this share of the strongest word's weight.
FAINTEST_SHADE = 0.04


class Shade(NamedTuple):
    start: int
    end: int
    # Above zero for the predicted class, below for its rival.
    weight: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """Why one document got its label rather than a rival's."""

    model: ModelContents
    # The document's features, and its row among them.
    document: tuple[FeatureCache, int]
    text: str
    target: Span | None
    task: Classifier
    # By `task.classes`.
    scores: Array
    label: str
    rival: str
    explanation: Explanation
    # For each of the explanation's features, its contribution to the label less that to the rival.
    weights: Array
    shades: list[Shade]
    unknown: list[Span]
    # The whole answer, which may have several labels.
    labels: tuple[str, ...] = ()
    # Of a token, its sentence.
    tagging: Tagging | None = None

    @property
    def has_sum(self) -> bool:
        """No learner was trained for a word that had only one sense, so there is no sum to show."""
        return self.model.learner.has_sums and (len(self.task.classes) > 1 or not self.model.has_senses)

    def named(self, at: int) -> str:
        """One of the explanation's features, as a reader would say it."""
        if (column := self.explanation.columns[at]) < 0:
            name = self.explanation.features[at]
            return name.removeprefix("word:") if self.explanation.spans else name
        ((template, value),) = self.task.space.readings([column])
        return template.in_words(
            value, lambda: list(dict.fromkeys(re.findall(r"\w+", self.text[:SHADED_CHARACTERS].lower())))
        )

    def strongest(self, count: int) -> list[tuple[str, float]]:
        order = np.argsort(-np.abs(self.weights), kind="stable")[:count]
        return [(self.named(at), float(self.weights[at])) for at in order if self.weights[at]]

    def in_favour(self, count: int) -> list[str]:
        """The features that are the strongest evidence for the label, and against its rival.

        A word's shade adds up all its features, such as its pieces and its capitals, and they may outweigh
        the word itself. Such a word is left out, so that the list agrees with the shading.
        """
        order = np.argsort(-self.weights, kind="stable")[:count]
        names = dict.fromkeys(self.named(at) for at in order if self.weights[at] > 0)
        faintest = FAINTEST_SHADE * max((abs(shade.weight) for shade in self.shades), default=0.0)
        words = [(self.text[start:end].lower(), weight) for start, end, weight in self.shades]
        outweighed = {word for word, _ in words} - {word for word, weight in words if weight >= faintest}
        # A piece is named with the word that it comes from, in quotation marks.
        return [name for name in names if name.rpartition("“")[2].removesuffix("”").lower() not in outweighed]


def weigh(
    model: ModelContents, document: Corpus, progress: Progress, rival: str = "", at: int = 0
) -> Evidence | None:
    """For a corpus of one document, or token `at` of one sentence. None if no task claims it.

    The rival is the runner-up unless named.
    """
    found = predict(model, document, progress)
    if found.predicted[at] < 0:
        return None
    task, document = model.tasks[next(iter(found.by_task))], found.cache.corpus
    scores = found.scores[at, model.ids_of(task)]
    if "contributions" in model.learner.shows:
        explanation = next(explain_all(found, progress, np.array([at])))
    else:
        explanation = Explanation(task.classes, [], NO_ROWS, np.empty(0), scores, np.empty((0, len(scores))))
    if explanation is None:
        return None
    label, asked = found.labels[at], rival
    if rival == label or rival not in task.classes:
        ranked = (task.classes[class_id] for class_id in np.argsort(-scores, kind="stable"))
        rival = next((name for name in ranked if name != label), label)
    own, other = (explanation.contributions[:, task.classes.index(name)] for name in (label, rival))
    if found.marks is not None:
        # Labels are no rivals. The one explained is the one asked about, or else the best.
        label = asked if asked in task.classes else label
        rival, own, other = f"not {label}", explanation.contributions[:, task.classes.index(label)], 0 * own
    with np.errstate(invalid="ignore"):
        weights = np.where(own == other, 0.0, own - other)
    text, target = document.texts[at], document.target(at)
    cache = found.cache.of_one(at)
    shades, unknown = _marks(task, cache, explanation.columns, weights, progress) if text else ([], [])
    shades += [Shade(*span, float(weights[at])) for at, span in enumerate(explanation.spans) if span]
    whole = (found.record.labels[at], tagging_of(found, at, progress))
    return Evidence(
        model,
        (found.cache, at),
        text,
        target,
        task,
        scores,
        label,
        rival,
        explanation,
        weights,
        shades,
        unknown,
        *whole,
    )


def weigh_row(
    model: ModelContents, corpus: Corpus, row: int, progress: Progress, rival: str
) -> Evidence | None:
    rows = sentence_rows(corpus, row)
    return weigh(model, corpus.take(rows), progress, rival, row - int(rows[0]))


def _marks(
    task: Classifier, cache: FeatureCache, columns: Array, weights: Array, progress: Progress
) -> tuple[list[Shade], list[Span]]:
    """For a corpus of one document, how strongly each word counted, and the words that the model lacks."""
    space, (text,), target = task.preprocessor, cache.corpus.texts, cache.corpus.target(0)
    if isinstance(space, TokenSequences):
        entries = list(zip(space.token_spans(cache, progress), columns, weights.tolist(), strict=True))[1:]
        shades = [Shade(*span, weight) for span, _, weight in entries if weight]
        return shades, [span for span, column, _ in entries if not column]
    if not isinstance(space, FeatureSpace):
        return [], []
    if len(text) > SHADED_CHARACTERS:
        kept = target if target and target[1] <= SHADED_CHARACTERS else None
        cache = FeatureCache(Corpus([text[:SHADED_CHARACTERS]], [()], ["1"], cache.corpus.targets and [kept]))
    progress.check()
    return _shades(task, cache, columns, weights, progress.quiet()), space.unknown_words(cache, 0)


def _shades(
    task: Classifier, cache: FeatureCache, columns: Array, weights: Array, progress: Progress
) -> list[Shade]:
    """Each feature's weight is shared equally among its mentions, and each mention's among its words."""
    words = word_spans(cache.corpus.texts[0])
    starts, ends = np.array(words, dtype=np.int64).reshape(-1, 2).T
    placed = (columns >= 0) & (weights != 0)
    # An infinite weight, from Naive Bayes without smoothing, is shown as the strongest.
    reach = np.abs(weights[np.isfinite(weights)]).max(initial=0.0) + 1
    totals = np.zeros(len(words))
    mentions = task.space.spans(cache, 0, columns[placed], progress)
    for spans, weight in zip(mentions, weights[placed].clip(-reach, reach).tolist(), strict=True):
        for start, end in spans:
            first, last = ends.searchsorted(start, "right"), starts.searchsorted(end)
            totals[first:last] += weight / len(spans) / max(last - first, 1)
    return [Shade(*span, total) for span, total in zip(words, totals.tolist(), strict=True) if total]


def evidence_for(run: Run, corpus: Corpus, row: int, progress: Progress) -> Evidence | None:
    """For a row of a corpus that may have been edited since the run."""
    ids = run.corpus.ids
    known = ids.index(corpus.ids[row]) if corpus.ids[row] in ids else -1
    return weigh_row(model_that_scored(run, known, progress), corpus, row, progress, "")


def held_out_evidence(run: Run, row: int, progress: Progress) -> Evidence | None:
    """From the very model that scored the row, against the document's own label when it chose another."""
    answers = run.corpus.labels[row]
    model = model_that_scored(run, row, progress)
    rival, scored = answers[0] if answers else "", run.measured or run.evaluation
    if scored is not None and scored.marks is not None and row in scored.rows:
        # A label that was missed, or given wrongly.
        rival = min(
            (set(answers) ^ set(scored.labels_at(int(scored.rows.searchsorted(row))))) - {NONE}, default=""
        )
    return weigh_row(model, run.corpus, row, progress, rival)
