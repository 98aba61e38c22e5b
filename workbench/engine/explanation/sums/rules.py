"""A decision list: the rules that a text meets, of which the first decides."""

import math

import numpy as np

from workbench.engine.explanation.sums.case import MOST_FEATURES, Case
from workbench.engine.explanation.sums.steps import Sum, SumCell, SumStep, figure, worked
from workbench.engine.learners.rules.decision_list import RuleList


def fired(case: Case) -> Sum | None:
    task, learner = case.evidence.task, case.evidence.model.learner
    if not (isinstance(model := task.parameters, RuleList) and case.one_choice):
        return None
    alpha, x = learner.values()["alpha"], case.vector
    met = np.flatnonzero(np.isin(model.features, x.indices[x.data > 0]))[:MOST_FEATURES].tolist()
    names = [*task.space.names(model.features[met]), "(the default)"]
    rows: list[list[SumCell]] = []
    for rule, name in zip([*met, len(model.features)], names, strict=True):
        counts = model.counts[rule].astype(np.float64)
        best, rest = counts.max(), counts.sum() - counts.max()
        how = f"ln(({figure(best)} + {figure(alpha)}) / ({figure(rest)} + {figure(alpha)}))"
        ratio = worked(how, math.log((best + alpha) / (rest + alpha)))
        rows.append(
            [
                f"{rule + 1}{'' if rows else ' (fired)'}",
                name,
                case.classes[counts.argmax()],
                best,
                rest,
                ratio,
            ]
        )
    rules = SumStep(
        "The rules that match this text",
        (
            "log ratio = ln((documents of the rule's class + α) / (documents of the others + α))",
            r"\ln \frac{n(x, y) + \alpha}{n(x, \bar y) + \alpha}",
        ),
        ("rule", "feature", "class", "of the class", "of the others", "log ratio"),
        rows,
        "The rules are sorted by log ratio. The first rule that matches a text decides its class.",
    )
    counts = model.counts[[*met, -1][0]].astype(np.float64)
    logs = np.log(counts + 1 / len(counts))
    scores = SumStep(
        "The scores, from the rule that fired",
        ("score(y) = ln(documents of y + 1 / classes) − the mean of those", r"s(y) = \ln(n(x, y) + 1/K) - k"),
        ("class", "documents", "log", "score"),
        list(zip(case.classes, counts, logs, logs - logs.mean(), strict=True)),
    )
    return Sum("Decision list", [rules, scores])
