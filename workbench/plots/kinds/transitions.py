"""A tagger's weights for pairs of labels, and the lattice of one sentence."""

import numpy as np

from workbench.engine.base.arrays import softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import fixed, percent
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.tagging import Tagging
from workbench.engine.learners.sequence.chain import Chain
from workbench.engine.projection.plane import task_model
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.heat_map import HeatMap, HeatMapFigure
from workbench.plots.canvas.kind import PlotKind, task_of

_MOST_LABELS = 30
_MOST_TOKENS, _MOST_RIVALS = 8, 7


def _weight(value: float) -> str:
    return fixed(value, 1)


def transitions(run: Run, choices: Choices, progress: Progress) -> HeatMap:
    model = task_model(run, task_of(run, choices), progress)
    if not isinstance(chain := model.parameters, Chain):
        raise WorkbenchError("Only a tagger has transitions. Choose crf or structured-perceptron, on tokens.")
    counts = run.corpus.counts_in(run.split.train)[[run.corpus.classes.index(name) for name in model.classes]]
    shown = sorted(
        np.argsort(-counts, kind="stable")[:_MOST_LABELS].tolist(),
        key=lambda at: model.classes[at].split("-", 1)[::-1],
    )
    values = np.where(chain.possible[:, :-1], chain.pairs, np.nan)[np.ix_([-1, *shown], shown)]
    names = [model.classes[at] for at in shown]
    caption = (
        "Each cell shows how much a label gains (green) or loses (red) when it follows another, whatever "
        "the words are. × marks an impossible pair."
    )
    if len(names) < len(model.classes):
        caption += f" These are the {len(names)} commonest of {len(model.classes)} labels."
    strengths = values / (np.nanmax(np.abs(values)) or 1)
    return HeatMap(
        "Transitions",
        caption,
        "label",
        "previous label",
        names,
        ["(start)", *names],
        values,
        strengths,
        _weight,
    )


def _share(share: float) -> str:
    return percent(min(share, 0.99), 0) if share >= 0.005 else "·"


def lattice(tagging: Tagging, scale: float | None) -> HeatMap:
    """Around the chosen token, with the labels that come nearest. A click sends a token's place.

    `scale` is the model's calibration. No probability is written until it is known.
    """
    first = max(0, min(tagging.at - _MOST_TOKENS // 2, len(tagging.words) - _MOST_TOKENS))
    part = slice(first, first + _MOST_TOKENS)
    values, paths = tagging.gaps[part], {"best path (Viterbi)": tagging.best[part]}
    if tagging.summed:
        values = softmax(values * (1.0 if scale is None else scale))
    if tagging.greedy is not None:
        paths["greedy"] = tagging.greedy[part]
    shown = np.unique(np.r_[*paths.values(), np.argsort(-values.max(axis=0), kind="stable")[:_MOST_RIVALS]])
    values = values[:, shown].T
    cells = (
        "the label's probability, from all paths through it"
        if tagging.summed
        else "the score lost by going through it"
    )
    same = np.array_equal(tagging.best, tagging.best if tagging.greedy is None else tagging.greedy)
    return HeatMap(
        "Lattice",
        f"Each cell shows {cells}. Choosing one token at a time (greedy) "
        f"{'finds the same path' if same else 'finds another path'} here.",
        f"tokens {first + 1:,} to {first + values.shape[1]:,} of {len(tagging.words):,}",
        "label",
        tagging.words[part],
        [tagging.classes[at] for at in shown],
        values,
        values if tagging.summed else 1 - values / (values.min() or 1),
        _weight if not tagging.summed else _share if scale is not None else lambda _: "…",
        [(name, shown.searchsorted(path)) for name, path in paths.items()],
        range(first, first + values.shape[1]),
        tagging.at - first,
    )


TRANSITIONS = PlotKind("transitions", "A tagger's weights for pairs of labels.", transitions, HeatMapFigure)
