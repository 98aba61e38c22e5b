"""A convolutional network's answer: the filters along the words, the pooling, and the sum."""

from workbench.engine.base.phrases import counted
from workbench.engine.explanation.filters import START, filter_responses
from workbench.engine.explanation.sums.case import Case
from workbench.engine.explanation.sums.steps import Sum, SumCell, SumStep, Worked, figure, times

_MOST_FILTERS, _MOST_WORDS = 6, 40


def convolved(case: Case) -> Sum | None:
    if (found := filter_responses(case.evidence)) is None:
        return None
    listed, rest = found.ranked[:_MOST_FILTERS], found.ranked[_MOST_FILTERS:]
    stretch, winners = found.stretch(listed, _MOST_WORDS), {each: found.winner(each) for each in listed}

    def response(start: int, number: int) -> SumCell:
        value = float(found.responses[start, number])
        return Worked(f"kept: {figure(value)}", value) if start == winners[number] else value

    cut = f" Words {stretch.start + 1} to {stretch.stop} of {len(found.words)} are listed."
    responses = SumStep(
        "Each filter slides along the words",
        (
            "response(f, i) = max(0, bias(f) + filter(f) · the vectors of the words from place i on)",
            r"c_{f,i} = \max(0,\ b_f + w_f \cdot x_{i:i+h-1})",
        ),
        (
            "window starts at",
            *(f"{found.name(each)} ({counted(found.widths[each], 'word')})" for each in listed),
        ),
        [[found.words[start], *(response(start, each) for each in listed)] for start in stretch],
        (
            f"Of {counted(len(found.ranked), 'filter')}, these affect this text's score most. The "
            f"network adds the marker {START} before the first word."
        )
        + cut * (len(stretch) < len(found.words)),
    )
    pooling = SumStep(
        "Pooling keeps each filter's strongest response",
        ("pooled(f) = the largest response(f, i), wherever it is", r"\hat{c}_f = \max_i c_{f,i}"),
        ("filter", "the words that gave it", "pooled"),
        [
            [found.name(each), "(none)" if at is None else found.window(at, each), found.pooled[each]]
            for each, at in winners.items()
        ],
        "The order of the words matters within a window. Pooling ignores where the window is in the text.",
    )
    others: list[SumCell] = [
        counted(len(rest), "other filter"),
        "",
        *found.parts[rest].sum(axis=0)[case.shown],
    ]
    scores = SumStep(
        "The scores",
        ("score(y) = bias(y) + Σ w(f, y) × pooled(f)", r"s(y) = b_y + \sum_f w_{f,y}\, \hat{c}_f"),
        ("filter", "pooled", *case.shown_names),
        [
            ["bias", 1.0, *found.bias[case.shown]],
            *(
                [
                    found.name(each),
                    found.pooled[each],
                    *(times(found.output[each, label], found.pooled[each]) for label in case.shown),
                ]
                for each in listed
            ),
            *([others] if rest else []),
            ["score", "", *(found.bias + found.parts.sum(axis=0))[case.shown]],
        ],
    )
    return Sum("Filters and pooling", [responses, pooling, scores])
