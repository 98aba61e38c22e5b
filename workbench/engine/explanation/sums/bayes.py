"""Naive Bayes: from counts to probabilities, and from those to the answer."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.explanation.sums.case import Case, others, strongest
from workbench.engine.explanation.sums.steps import Sum, SumCell, SumStep, Worked, exponential, figure, worked
from workbench.engine.learners.probabilistic.gaussian_bayes import Gaussians
from workbench.engine.learners.probabilistic.naive_bayes import BayesWeights, Counts

_LIKELIHOODS = {
    "multinomial": (
        "q(x|y) = (count of x in y + α) / (all counts in y + α × V)",
        r"q(x \mid y) = \frac{c(x, y) + \alpha}{c(y) + \alpha V}",
    ),
    "bernoulli": (
        "q(x|y) = (documents of y with x + α) / (documents of y + 2α)",
        r"q(x \mid y) = \frac{n(x, y) + \alpha}{n(y) + 2\alpha}",
    ),
    "complement": (
        "q(x|not y) = (count of x outside y + α) / (all counts outside y + α × V)",
        r"q(x \mid \bar y) = \frac{c(x, \bar y) + \alpha}{c(\bar y) + \alpha V}",
    ),
}
_LOGS = ("score(y) = ln q(y) + Σ f ln q(x|y) − shift", r"s(y) = \ln q(y) + \sum_x f(x) \ln q(x \mid y) - k")
_COMPLEMENT_LOGS = ("score(y) = −Σ f ln q(x|not y) − shift", r"s(y) = -\sum_x f(x) \ln q(x \mid \bar y) - k")


def _log(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(values)


def _prior(case: Case, prior: Array) -> SumStep:
    sizes = case.evidence.task.class_counts
    even = not np.allclose(prior, np.divide(sizes, sum(sizes)))
    rows = [
        (name, float(size), worked(f"1 / {len(sizes)}" if even else f"{size} / {sum(sizes)}", share))
        for name, size, share in zip(case.classes, sizes, prior, strict=True)
    ]
    return SumStep(
        "The prior",
        ("q(y) = documents of y / all documents", r"q(y) = n(y) / n"),
        ("class", "documents", "q(y)"),
        rows,
        "The classes are balanced, so each has the same prior." if even else "",
    )


def _fraction(counts: Counts, column: int, label: int) -> Worked:
    count, total, outcomes = float(counts.table[column, label]), counts.totals[label], len(counts.table)
    if counts.variant == "bernoulli":
        total, outcomes = counts.documents[label], 2
    elif counts.variant == "complement":
        count, total = float(counts.table[column].sum()) - count, counts.totals.sum() - total
    alpha = figure(counts.alpha)
    how = f"({figure(count)} + {alpha}) / ({total:.7g} + {alpha} × {outcomes})"
    return worked(how, counts.likelihood(np.array([column]))[0, label])


def _product(case: Case, prior: Array, logs: Array) -> SumStep:
    """`logs` is ln Π q(x|y), by class."""
    totals = _log(prior) + logs
    whole = np.logaddexp.reduce(totals)
    with np.errstate(invalid="ignore"):
        shares = np.exp(totals - whole)
    rows: list[list[SumCell]] = [
        [name, prior[at], exponential(logs[at]), exponential(totals[at]), shares[at]]
        for at, name in enumerate(case.classes)
    ]
    return SumStep(
        "The product, and its normalisation",
        (
            "P(y|text) = q(y) Π q(x|y)^f / Z, where Z is the sum of the products",
            r"P(y \mid \mathrm{text}) = \frac{1}{Z}\, q(y) \prod_x q(x \mid y)^{f(x)}",
        ),
        ("class", "q(y)", "Π q(x|y)^f", "product", "P(y|text)"),
        [*rows, ["Z", "", "", exponential(whole), shares.sum()]],
        ""
        if np.isfinite(whole)
        else "With no smoothing, every class has a count of 0 for some feature, so every product is 0.",
    )


def _in_logs(case: Case, formula: tuple[str, str], rows: list[list[SumCell]], totals: Array) -> SumStep:
    scores, shift = case.evidence.scores, totals.mean()
    if not np.isfinite(shift):
        best = totals.argmax()
        shift = totals[best] - scores[best] if np.isfinite(totals[best]) else 0.0
    return SumStep(
        "The same sum in logarithms",
        formula,
        ("feature", "f", *case.shown_names),
        [*rows, ["total", "", *totals[case.shown]], ["score", "", *(totals - shift)[case.shown]]],
        f"The shift, {figure(shift)}, is the same for every class, so it changes no probability.",
    )


def counted(case: Case) -> Sum | None:
    model, found = case.evidence.task.parameters, case.evidence.explanation
    if not (isinstance(model, BayesWeights) and case.one_choice) or (found.columns < 0).any():
        return None
    counts, prior = model.counts, model.counts.prior()
    bernoulli, complement = counts.variant == "bernoulli", counts.variant == "complement"
    q = counts.likelihood(found.columns)
    times = ((found.values > 0) * 1.0 if bernoulli else found.values.clip(0)) * q.any(axis=1)
    parts = times[:, None] * _log(np.where(times[:, None] > 0, q, 1)) * (-1 if complement else 1)
    rows, logs = list(case.by_feature(lambda at, label: parts[at, label], parts)), parts.sum(axis=0)
    if bernoulli:
        absent = _log(1 - np.delete(counts.likelihood(), found.columns[times > 0], axis=0))
        rows.append([f"ln (1 − q) of {len(absent):,} absent features", "", *absent.sum(axis=0)[case.shown]])
        logs += absent.sum(axis=0)
    more = f"{others(rest)} are not listed." if (rest := case.listed[1]) else ""
    likelihoods = SumStep(
        "Each feature in each class",
        _LIKELIHOODS[counts.variant],
        ("feature", "f", *case.shown_names),
        list(case.by_feature(lambda at, label: _fraction(counts, found.columns[at], label))),
        f"f is the feature's value in this text, α = {figure(counts.alpha)} is the smoothing, and V = "
        f"{len(counts.table):,} is the number of features. {more} {case.unknown}",
    )
    if complement:
        return Sum("Naive Bayes", [likelihoods, _in_logs(case, _COMPLEMENT_LOGS, rows, logs)])
    rows.insert(0, ["ln q(y)", "", *_log(prior)[case.shown]])
    in_logs = _in_logs(case, _LOGS, rows, _log(prior) + logs)
    return Sum("Naive Bayes", [_prior(case, prior), likelihoods, _product(case, prior, logs), in_logs])


def measured(case: Case) -> Sum | None:
    """Unlike a count, a measurement of 0 has a say too."""
    task = case.evidence.task
    if not (isinstance(model := task.parameters, Gaussians) and case.one_choice):
        return None
    x = case.vector.toarray()[0].astype(np.float64)
    parts = -(np.log(2 * np.pi * model.variances) + (x[:, None] - model.means) ** 2 / model.variances) / 2
    listed, rest = strongest(np.ptp(parts, axis=1))
    named = list(zip(listed, task.space.names(listed), strict=True))

    def density(at: int, label: int) -> Worked:
        mean, deviation = figure(model.means[at, label]), figure(model.variances[at, label] ** 0.5)
        height = exponential(parts[at, label])
        return Worked(f"N({mean}, {deviation}) gives {height.text}", height.value)

    densities = SumStep(
        "Each feature in each class",
        (
            "q(x|y) is the height at x of a bell curve N(mean, deviation)",
            r"q(x \mid y) = \frac{1}{\sigma \sqrt{2\pi}}\, e^{-(x - \mu)^2 / 2\sigma^2}",
        ),
        ("feature", "x", *case.shown_names),
        [[name, x[at], *(density(at, label) for label in case.shown)] for at, name in named],
        "Numbers are standardised first. Each feature counts once, so f is 1 below.",
    )
    rows: list[list[SumCell]] = [["ln q(y)", "", *_log(model.prior)[case.shown]]]
    rows += [[name, 1.0, *parts[at, case.shown]] for at, name in named]
    rows += [[others(rest), "", *parts[rest].sum(axis=0)[case.shown]]] if rest else []
    logs = parts.sum(axis=0)
    in_logs = _in_logs(case, _LOGS, rows, _log(model.prior) + logs)
    return Sum(
        "Naive Bayes", [_prior(case, model.prior), densities, _product(case, model.prior, logs), in_logs]
    )
