"""What a report says in words. The window and the command line use the same sentences."""

from collections import Counter

from workbench.engine.applying.changes import CLEAR, LIKELY, UNKNOWN, PeriodComparison
from workbench.engine.applying.groups import date_in_words
from workbench.engine.applying.label_counts import FEWEST_CHECKS
from workbench.engine.applying.shares import Shares
from workbench.engine.applying.timeline import Timeline
from workbench.engine.base.number_format import interval, percent
from workbench.engine.base.phrases import counted
from workbench.engine.base.version import __version__
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.marks import mark
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.runs.batch import FileBatch, NewTopic

_MOST_CHANGES = 3
_LONGEST_QUOTE = 200


def named(name: str) -> str:
    return "Texts that fit no class" if name == NONE else f"“{name:.80}”"


def rough(share: float) -> str:
    """To the nearest point, unless that would be too rough for a small share, or show a large one as all."""
    return percent(share, 1 if 0 < share < 0.0495 or 0.99 < share < 1 else 0)


def rough_range(shares: Shares, at: int) -> str:
    """Such as "23 to 31", or "" if the share has no interval or needs none."""
    if shares.exact or not shares.known[at]:
        return ""
    return interval((shares.low[at], shares.high[at]), 1 if shares.high[at] < 0.05 else 0)


def quotation(batch: FileBatch, row: int) -> str:
    text, target = batch.corpus.texts[row], batch.corpus.target(row)
    start = max(target[0] - _LONGEST_QUOTE // 2, 0) if target else 0
    words = " ".join(mark(text, target)[start : start + 4 * _LONGEST_QUOTE].split())
    cut = words[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "…" if len(words) > _LONGEST_QUOTE else words
    return f"“{'…' * bool(start)}{cut}”"


def topic_headline(topic: NewTopic) -> str:
    words = ", ".join(topic.words[:4]) or "no word stands out"
    return f"About {counted(len(topic.rows), 'text')} seem to be on a new topic: {words}"


def topic_fate(batch: FileBatch, topic: NewTopic) -> str:
    """What the model did with a new topic's texts."""
    ((name, texts),) = Counter(
        name for row in topic.rows.tolist() for name in batch.labels[row][:1]
    ).most_common(1)
    if topic.has_class:
        return f"The model now has the class {named(name)} for them."
    part = "most" if 2 * texts > len(topic.rows) else f"{texts:,}"
    given = "no label" if name == NONE else named(name)
    return (
        f"The model gave {part} of them {given}. They may need a new class, or a rare class may have grown."
    )


def change_line(comparison: PeriodComparison) -> str:
    """The clear changes, the largest first, and then those that only the model's count shows."""
    span, clear = f"from {comparison.before.name} to {comparison.now.name}", comparison.having(CLEAR)
    if len(comparison.having(UNKNOWN)) == len(comparison.changes):
        return f"It is not yet known what changed {span}. {comparison.note}".strip()
    likely = comparison.having(LIKELY)[: max(_MOST_CHANGES - len(clear), 0)]
    said = [f"{named(each.name)} {each.movement}." for each in clear[:_MOST_CHANGES]]
    if len(clear) > _MOST_CHANGES:
        said.append(f"{counted(len(clear) - _MOST_CHANGES, 'other share')} changed too.")
    said += [f"{named(each.name)} probably {each.movement.split()[0]}." for each in likely]
    said += ["More random checks are needed to be sure of that."] * bool(likely)
    if not said:
        which = "Of the shares that can be compared, none" if comparison.having(UNKNOWN) else "No share"
        return f"{which} changed {span} by more than chance could explain."
    by_count = "" if comparison.now.shares.corrected else ", by the model's count"
    return f"F{span[1:]}{by_count}: {' '.join(said)}"


def headlines(timeline: Timeline) -> list[str]:
    """What is new, and then what changed. The largest change comes first, be it recent or slow."""

    def largest(comparison: PeriodComparison) -> float:
        return max((abs(each.now - each.before) for each in comparison.having(CLEAR)), default=0)

    latest, overall = timeline.latest, timeline.overall
    slow = overall if overall and (overall.having(CLEAR) or overall.having(LIKELY)) else None
    comparisons = sorted(filter(None, (latest, slow)), key=largest, reverse=True)
    topics = (f"{topic_headline(each)}." for each in timeline.current.batch.topics)
    return [*topics, *map(change_line, comparisons)]


def largest_line(shares: Shares, unit: str) -> str:
    # Texts that fit no class are not a class.
    at = min(shares.order, key=lambda each: shares.classes[each] == NONE)
    size = f"{shares.counts[at]:,} {unit}s, or {rough(shares.estimate[at])}"
    if shares.exact:
        return f"The largest class is {named(shares.classes[at])}, with {size}."
    if not shares.known[at]:
        return f"By the model's count, the largest class is {named(shares.classes[at])}, with {size}."
    return f"The largest class is {named(shares.classes[at])}, with about {size}."


def trust_line(batch: FileBatch, shares: Shares) -> str:
    """How far to trust the shares, in one or two short sentences."""
    if shares.exact:
        return "People labelled every one of these texts, so the figures are exact."
    if shares.sample:
        return (
            f"A computer model sorted the texts, and a person checked {shares.checks:,} of them at random. "
            "The figures allow for the model's mistakes, and are probably right to within "
            f"{_points(shares.margin)}."
        )
    if batch.topics:
        return (
            "Do not rely on the shares yet. A computer model sorted the texts, and some seem to be on a "
            "new topic. How often the model is right will not be known until a person checks some texts at "
            "random."
        )
    if shares.corrected:
        return (
            "A computer model sorted the texts. The figures allow for the mistakes that it made on earlier "
            f"texts, but {_checked_so_far(shares)}."
        )
    return (
        "A computer model sorted the texts, and its labels have not been checked enough to correct its "
        "counts. The figures may be far off."
    )


def _checked_so_far(shares: Shares) -> str:
    if shares.checks:
        return f"only {shares.checks} of these have been checked, and {FEWEST_CHECKS} are needed"
    return "nobody has checked these"


def _points(share: float) -> str:
    return counted(max(round(100 * share + 0.25), 1), "percentage point")


def more_checks_line(shares: Shares, margin: float) -> str:
    if (more := shares.more_checks(margin)) is None or shares.exact:
        return ""
    wanted = f"within {100 * margin:g} point{'' if margin == 0.01 else 's'}"
    return (
        f"To know every share to {wanted}, check about {more:,} more texts."
        if more
        else f"Every share is known to {wanted}."
    )


def check_dates(batch: FileBatch) -> str:
    days = sorted(batch.checked_on)
    if not days:
        return "The dates of those checks were not recorded."
    first, last = date_in_words(days[0]), date_in_words(days[-1])
    return f"The checks were made {f'on {first}' if first == last else f'from {first} to {last}'}."


def trust_paragraphs(batch: FileBatch, shares: Shares, margin: float) -> list[str]:
    model, lines = batch.model, []
    if shares.sample:
        low, high = wilson_interval(shares.right, shares.checks)
        lines.append(
            f"A person labelled {shares.checks:,} of these texts, drawn at random. {check_dates(batch)} The "
            f"{'language ' * shares.by_language_model}model had {shares.right:,} of them right, so it is "
            f"probably right on {interval((low, high), 0, '%')} of all the texts. "
            f"{more_checks_line(shares, margin)}"
        )
    elif batch.topics and not shares.exact:
        lines.append(
            "Some of these texts seem to be on a new topic, so the model may do worse on them than it did "
            "on earlier texts. Check 50 or more of them at random, and write the report again."
        )
    elif model.accuracy and not shares.exact:
        right, low, high = model.accuracy
        lines.append(
            f"{_checked_so_far(shares).capitalize()}. On {model.held_out_texts:,} earlier texts that the "
            f"model did not learn from, {rough(right)} of its labels were right (probably "
            f"{interval((low, high), 0, '%')}). That holds here only if each class is still written about "
            "in the same way."
        )
    elif not shares.exact:
        lines.append("The model's labels have not been checked, so it is not known how many are right.")
    if (own := shares.by_people - shares.checks) and not shares.exact:
        lines.append(f"People labelled {counted(own, 'other text')} too.")
    if len(batch.repeated):
        lines.append(
            f"{counted(len(batch.repeated), 'row')} of the file also appeared in an earlier file. The "
            "figures leave such rows out."
        )
    if not batch.compared_with and not shares.exact:
        lines.append(
            "The texts were not compared with earlier ones, so a new topic would have gone unnoticed."
        )
    return lines


def method_paragraph(timeline: Timeline) -> str:
    batch, shares = timeline.current.batch, timeline.current.whole.shares
    model, unit = batch.model, "tokens" if batch.model.tags_tokens else "texts"
    classes = counted(len(model.classes), "class")
    sentences = [
        f"The {shares.texts:,} {unit} were labelled by a large language model with {classes}."
        if shares.by_language_model
        else (
            f"The {shares.texts:,} {unit} were labelled with {classes} by a classifier "
            f"({model.description}), which was trained on {model.learnt_from}."
        )
    ]
    if shares.exact:
        sentences = [
            f"All {shares.texts:,} {unit} were labelled by people, and class shares were counted directly."
        ]
    elif shares.sample:
        sentences.append(
            f"A simple random sample of {shares.checks:,} was then labelled by a person, who could also "
            "answer “none of these”. Class shares were estimated by prediction-powered inference with "
            "power tuning (PPI++; Angelopoulos et al., 2023). The 95% intervals combine Wilson intervals "
            "for the texts inside and outside each predicted class, with a finite-population correction, "
            "and so refer to this set of texts."
        )
    elif shares.corrected:
        sentences.append(
            "Class shares were estimated by adjusted classify and count, with the confusion matrix of "
            f"{model.held_out_texts:,} {unit} that the classifier did not learn from. The 95% intervals "
            "refer to this set of texts, and assume that the model's error rates within each class are "
            "unchanged."
        )
    else:
        sentences.append(
            "Class shares are plain counts of the model's labels, and are not corrected for its errors."
        )
    if shares.by_people > shares.checks and not shares.exact:
        sentences.append("Other labels that people gave were taken as correct.")
    if timeline.latest:
        sentences.append(
            "A change between periods is reported if a two-sided z-test rejects equal shares at the 5% "
            "level, with Bonferroni's correction for the number of classes. The test allows for the "
            "sampling of texts and, where shares were estimated separately, for the error of those "
            "estimates."
        )
    if batch.compared_with:
        sentences.append(
            f"New topics were sought with a nearest-neighbour test against {batch.compared_with:,} earlier "
            "texts."
        )
    if len(batch.without_class):
        sentences.append("The model's label for a text on a new topic was taken to be “none of these”.")
    return " ".join([*sentences, f"The analysis used Workbench {__version__}."])
