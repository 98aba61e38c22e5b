"""One step of training in words and numbers."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import significant
from workbench.engine.learners.base import Visit
from workbench.engine.learners.linear.margins import margin_facts, support
from workbench.engine.learners.weights import Linear
from workbench.engine.teaching.playground.training import Training, boundable

_MOST_SHOWN = 5


def _figure(value: float) -> str:
    return significant(round(float(value), 3), 5)


def _vector(values: Array) -> str:
    return f"({', '.join(map(_figure, values[:_MOST_SHOWN]))}{', …' if len(values) > _MOST_SHOWN else ''})"


def position(training: Training, step: int) -> str:
    """Such as "epoch 2, point 3 of 4"."""
    now = training.steps[step]
    if not now.epoch:
        return "before training"
    if now.visit:
        count = len(training.rows)
        return f"epoch {now.epoch}, point {(step - 1) % count + 1} of {count}"
    last = training.steps[-1].epoch
    return f"epoch {now.epoch:,} of {last:,}" if len(training.steps) > 1 else "trained in one step"


def scores_line(training: Training, step: int) -> str:
    train, held = training.errors(step)
    count = len(training.rows)
    if np.isnan(held):
        return f"{round((1 - train) * count)} of {count} points correct."
    return f"{1 - train:.0%} correct ({1 - held:.0%} of held-out points)."


def narrate(training: Training, step: int) -> list[str]:
    """What this learner has to show, most telling first."""
    now, learner = training.steps[step], training.setup.learner
    lines = []
    if now.visit:
        lines += _visit_lines(training, step, now.visit)
    elif not now.epoch:
        lines.append("Every weight starts at 0, and a score of 0 counts as +1." if len(training.present) == 2
                     else "Every weight starts at 0, and a tie goes to the first class.")  # fmt: skip
    if now.visit and learner.values()["averaged"]:
        mean = f" = {_vector(now.parameters.class_weights()[:, 1])}" if len(training.present) == 2 else ""
        lines.append(f"The thick line is the boundary of the average w so far{mean}.")
    if now.mistakes is not None:
        lines.append(f"Mistakes so far: {now.mistakes:,}. {_bound(training)}".strip())
    if learner.margin_kind and isinstance(now.parameters, Linear):
        joint = learner.margin_kind == "joint"
        facts = margin_facts(now.parameters, support(now.parameters, training.dataset, joint), joint)
        which = "Margin" if len(training.present) == 2 else "Narrowest margin"
        margin = f"{which} {facts['margin']:.3g}" if "margin" in facts else "No margin"
        lines.append(
            f"{margin}; {facts['support vectors']} support vectors; total slack {facts['slack']:.2f}."
        )
    if (cost := training.chosen.get("C") or learner.values().get("C")) and learner.applies("C"):
        lines.append(
            f"C = {cost:,.6g} is the cost of a mistake. "
            f"In a textbook, this setting may be written as λ = 1/C = {1 / cost:.3g}."
        )
    if training.terms.floor is not None:
        lines.append("This learner cannot use negative values, so the inputs are shifted to start at 0.")
    return lines + list(training.warnings if step == len(training.steps) - 1 else ())


def _bound(training: Training) -> str:
    learner, bound = training.setup.learner, training.bound
    if not learner.traceable:
        return ""
    weighted = learner.values().get("class-weight", "none") != "none"
    if weighted or (training.setup.learner.one_vs_all and len(training.present) > 2):
        return "The usual limit on mistakes does not apply with these options."
    if not boundable(training.dataset):
        return "There are too many points and terms to work out the limit on mistakes."
    if bound is None:
        return (
            f"The classes are not linearly separable{'' if training.setup.biased else ' without a bias'}, "
            "so training never settles."
        )
    return f"There can be at most (R/γ)² = ({bound.radius:.3g}/{bound.margin:.3g})² = {bound.bound:,.1f}."


def running_weights(training: Training, step: int) -> Linear:
    """The perceptron's weights after a step, before any averaging."""
    now = training.steps[step]
    weights = now.visit.weights if now.visit else now.parameters
    assert isinstance(weights, Linear)
    return weights


def _visit_lines(training: Training, step: int, visit: Visit) -> list[str]:
    dataset = training.dataset
    before, after = running_weights(training, step - 1), running_weights(training, step)
    own, x = dataset.y[visit.row], _vector(dataset.X[visit.row].toarray()[0])
    biased, verdict = training.setup.biased, "a mistake" if visit.mistake else "correct"
    if len(dataset.classes) == 2:
        score = f"w·x{' + b' if biased else ''} = {_figure(visit.scores[1])}"
        lines = [f"x = {x}, y = {'+1' if own else '−1'}: {score}, {verdict}."]
        names = {1: ""}
    else:
        scores = ", ".join(
            f"{name} {_figure(s)}" for name, s in zip(dataset.classes, visit.scores, strict=True)
        )
        lines = [f"x = {x} is {dataset.classes[own]}: scores {scores}, {verdict}."]
        names = {column: f"[{name}]" for column, name in enumerate(dataset.classes)}
    for column, name in names.items():
        old, new = before.weights[:, column], after.weights[:, column]
        bias = f", b{name} = {_figure(after.bias[column])}" if biased else ""
        if (old != new).any() or before.bias[column] != after.bias[column]:
            sign = 1 if column == own else -1
            change = f"{'+' if sign > 0 else '−'} {_vector(sign * (new - old))}"
            lines.append(f"w{name} ← {_vector(old)} {change} = {_vector(new)}{bias}.")
        elif not name:
            lines.append(f"w stays {_vector(new)}{bias}.")
    return lines
