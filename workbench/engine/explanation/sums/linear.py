"""Weights times features, and what MaxEnt, the perceptron and the SVM make of the result."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.explanation.sums.case import Case, others, strongest
from workbench.engine.explanation.sums.steps import Sum, SumCell, SumStep, exponential, figure, times, worked
from workbench.engine.learners.base import MarginLoss
from workbench.engine.learners.linear.margins import MARGIN_LOSSES
from workbench.engine.learners.neural.cnn_network import Convolutions
from workbench.engine.learners.weights import columns_for, signs

_BLOCK_FEATURES = 8
_LOSSES = {
    "perceptron": ("loss = max(0, −m)", r"\ell = \max(0, -m)"),
    "hinge": ("loss = max(0, 1 − m)", r"\ell = \max(0, 1 - m)"),
    "squared hinge": ("loss = max(0, 1 − m)²", r"\ell = \max(0, 1 - m)^2"),
    "logistic": ("loss = ln(1 + exp(−m))", r"\ell = \ln(1 + e^{-m})"),
}


def _scores(case: Case) -> SumStep:
    found, weights = case.evidence.explanation, case.weights

    def cell(at: int, label: int) -> SumCell:
        if weights is None or found.columns[at] < 0:
            return float(found.contributions[at, label])
        return times(weights[at, label], found.values[at])

    totals = found.bias + found.contributions.sum(axis=0)
    return SumStep(
        "The scores",
        ("score(y) = bias(y) + each feature's share", r"s(y) = b_y + \sum_x \mathrm{share}(x, y)")
        if weights is None
        else (
            "score(y) = w·φ = bias(y) + Σ w(x, y) × φ(x)",
            r"s(y) = w \cdot \phi = b_y + \sum_x w_{x,y}\, \phi_x",
        ),
        ("feature", "φ", *case.shown_names),
        [
            ["bias", 1.0, *found.bias[case.shown]],
            *case.by_feature(cell, found.contributions),
            ["score", "", *totals[case.shown]],
        ],
        case.unknown,
    )


def scores(case: Case) -> Sum | None:
    """For a learner whose own sum does not start with them."""
    own_sum = case.loss or isinstance(case.evidence.task.parameters, Convolutions)
    return None if own_sum else Sum("Scores", [_scores(case)])


def _update(case: Case, title: str, formula: tuple[str, str], steps: Array, note: str) -> SumStep:
    """`steps` has what multiplies φ for each class."""
    found, options = case.evidence.explanation, case.evidence.model.learner.values()
    bias: list[list[SumCell]] = [["bias", 1.0, *steps[case.shown]]] if options.get("bias", True) else []
    rows = case.by_feature(lambda at, label: times(steps[label], found.values[at]))
    more = f" The same holds for {others(rest)}." if (rest := case.listed[1]) else ""
    weighed = " Training also multiplies it by a weight that depends on the size of its class." * (
        options.get("class-weight") == "balanced"
    )
    return SumStep(title, formula, ("feature", "φ", *case.shown_names), [*bias, *rows], note + more + weighed)


def probabilities(case: Case) -> Sum | None:
    if case.loss != "logistic" or not case.joint:
        return None
    found = case.evidence.scores.astype(np.float64)
    whole = np.logaddexp.reduce(found)
    expected, observed = np.exp(found - whole), np.arange(len(found)) == case.own
    softmax = SumStep(
        "The probabilities",
        (
            "P(y|text) = exp(score(y)) / Z, where Z = Σ exp(score)",
            r"P(y \mid \mathrm{text}) = e^{s(y)} / Z, \quad Z = \sum_{y'} e^{s(y')}",
        ),
        ("class", "score", "exp", "P(y|text)", "observed − expected"),
        [
            *(
                (name, score, exponential(score), share, worked(f"{seen:d} − {figure(share)}", seen - share))
                for name, score, share, seen in zip(
                    case.classes, found, expected, observed.tolist(), strict=True
                )
            ),
            ("Z", "", exponential(whole), expected.sum(), ""),
        ],
        f'With "{case.truth}" as the true class, the loss is −ln P = {figure(whole - found[case.own])}.',
    )
    gradient = _update(
        case,
        "This text's part of the gradient",
        (
            "∂ ln P(true class|text) / ∂w(x, y) = (observed − expected) × φ(x)",
            r"\partial \ln P(y^* \mid \mathrm{text}) / \partial w_{x,y}"
            r" = ([y = y^*] - P(y \mid \mathrm{text}))\, \phi_x",
        ),
        observed - expected,
        "Training adds up these parts over all its texts, and subtracts the gradient of the penalty.",
    )
    return Sum("MaxEnt", [_scores(case), softmax, gradient], uses_truth=True)


def _charged(loss: MarginLoss, margins: Array, mistaken: Array) -> tuple[Array, Array]:
    """The loss at each margin, and how steeply it falls there."""
    slack = MARGIN_LOSSES["hinge"](margins)
    gradients = {
        "perceptron": mistaken * 1.0,
        "hinge": np.sign(slack),
        "squared hinge": 2 * slack,
        "logistic": np.exp(-np.logaddexp(0, margins)),
    }
    return MARGIN_LOSSES[loss](margins), gradients[loss]


def margins(case: Case) -> Sum | None:
    loss, joint = case.loss, case.joint
    if loss is None or (loss == "logistic" and joint):
        return None
    found, own, learner = case.evidence.scores.astype(np.float64), case.own, case.evidence.model.learner
    steps = np.zeros(len(found))
    rows: list[list[SumCell]]
    if joint:
        rival = int(np.where(np.arange(len(found)) == own, -np.inf, found).argmax())
        margin = found[[own]] - found[rival]
        costs, gradients = _charged(loss, margin, np.array([found.argmax() != own]))
        steps[[own, rival]] = gradients[0], -gradients[0]
        how = worked(f"{figure(found[own])} − ({figure(found[rival])})", margin[0])
        rows = [[f"{case.truth} against {case.classes[rival]}", how, costs[0]]]
        defined = ("m = score(true class) − score(best other)", r"m = s(y^*) - \max_{y \neq y^*} s(y)")
    else:
        first = len(found) - columns_for(len(found))
        sides, apart = signs(np.array([own]), len(found))[0], found[first:]
        costs, gradients = _charged(loss, sides * apart, (apart >= 0) != (sides > 0))
        steps[first:] = sides * gradients
        steps[:first] = -steps[-1]
        names = [
            f"{name} against {case.classes[0] if first else 'the rest'}" for name in case.classes[first:]
        ]
        rows = [
            [name, times(side, score), cost]
            for name, side, score, cost in zip(names, sides, apart, costs, strict=True)
        ]
        defined = (
            "m = y × score, with y = +1 for the true class and −1 for another",
            r"m = y\, s, \quad y = \pm 1",
        )
    formula = (f"{defined[0]}; {_LOSSES[loss][0]}", rf"{defined[1]}, \quad {_LOSSES[loss][1]}")
    charged = SumStep(
        "The margin and the loss",
        formula,
        ("classes", "margin m", "loss"),
        rows,
        f'The true class is taken to be "{case.truth}".',
    )
    if loss == "perceptron":
        steps *= learner.values()["rate"]
        rule = ("on a mistake, w ← w + rate × y × φ", r"w \leftarrow w + \eta\, y\, \phi")
        note = "This is a mistake." if steps.any() else "This is not a mistake, so nothing changes."
        note += (
            " These are the averaged weights. During training, the perceptron uses its current weights "
            "instead."
        ) * learner.values()["averaged"]
    else:
        rule = ("w ← w − step × ∂loss/∂w", r"w \leftarrow w - \eta\, \partial \ell / \partial w")
        note = (
            "The update is shown for a step size of 1."
            if steps.any()
            else "There is no loss, so this text changes nothing."
        )
        note += " The penalty also shrinks every weight."
    update = _update(case, "The update that this text would cause", rule, steps, note)
    return Sum(learner.title, [_scores(case), charged, update], uses_truth=True)


def block_vectors(case: Case) -> Sum | None:
    if (weights := case.weights) is None or not case.one_choice:
        return None
    found, (listed, rest) = case.evidence.explanation, strongest(case.evidence.weights, _BLOCK_FEATURES)
    rows: list[list[SumCell]] = []
    for label in case.shown:
        block, blank = case.classes[label], [""] * len(case.shown)
        entries = [(found.features[at], weights[at, label], found.values[at]) for at in listed]
        for name, weight, value in [("bias", found.bias[label], 1.0), *entries]:
            vectors = (value * (label == candidate) for candidate in case.shown)
            rows.append([block, name, weight, *vectors, times(weight, value).value])
        if rest:
            rows.append([block, others(rest), "", *blank, found.contributions[rest, label].sum()])
    totals = found.bias + found.contributions.sum(axis=0)
    step = SumStep(
        "One long weight vector",
        (
            "φ(x, y) has the text's features in the block of y, and 0 in every other; score(y) = w·φ(x, y)",
            r"s(y) = w \cdot \phi(x, y), \quad \phi(x, y) = (0, \ldots, \phi(x), \ldots, 0)",
        ),
        ("block", "feature", "w", *(f"φ(x, {name})" for name in case.shown_names), "w × φ"),
        [*rows, ["all", "w·φ(x, y)", "", *totals[case.shown], ""]],
        f"Each block has {case.evidence.task.space.size + 1:,} weights. The weights of features that this "
        "text lacks are multiplied by 0, so they are not listed.",
    )
    return Sum("Block vectors", [step])
