"""The parts of a report, in their order. Word, PDF and HTML all show these same parts."""

import datetime
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.applying.breakdown import ShareBreakdown
from workbench.engine.applying.changes import CLEAR, UNCLEAR
from workbench.engine.applying.groups import date_in_words
from workbench.engine.applying.report import sentences
from workbench.engine.applying.report.sentences import quotation, rough, rough_range
from workbench.engine.applying.shares import Shares
from workbench.engine.applying.timeline import Timeline
from workbench.engine.base.phrases import counted
from workbench.engine.base.sets import difference
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.origins import BY_PEOPLE
from workbench.engine.runs.batch import FileBatch
from workbench.engine.writing.documents import (
    Bullets,
    DocumentPart,
    PictureSlot,
    Prose,
    SectionHeading,
    TextTable,
)

BARS, TREND = "bars", "trend"
MOST_BARS, MOST_LINES = 10, 6
_TYPICAL = 3
# A page has room for this many columns of groups and classes. Tables of more classes would bury the report.
_ACROSS, _MOST_CLASSES, _MOST_GROUPS = 7, 10, 120


@dataclass(frozen=True, eq=False)
class BatchReport:
    title: str
    timeline: Timeline
    # The shares by the columns that the user chose.
    breakdowns: Sequence[ShareBreakdown]
    margin: float
    # What else the reader should know, such as that many texts are unfamiliar.
    notes: Sequence[str] = ()

    @property
    def trend(self) -> ShareBreakdown:
        return self.timeline.trend

    @property
    def batch(self) -> FileBatch:
        return self.timeline.current.batch

    @property
    def shares(self) -> Shares:
        return self.timeline.current.whole.shares

    @property
    def unit(self) -> str:
        return "token" if self.batch.model.tags_tokens else "text"

    @property
    def coverage(self) -> str:
        span, dates = self.timeline.current.span, ""
        if span:
            first, last = map(date_in_words, span)
            dates = f", dated {first}" + ("" if first == last else f" to {last}")
        today = date_in_words(datetime.date.today().isoformat())
        return f"{counted(self.shares.texts, self.unit)} from {self.batch.name}{dates}. Written on {today}."

    @property
    def in_short(self) -> list[str]:
        largest = [sentences.largest_line(self.shares, self.unit)] if self.shares.texts else []
        return [*sentences.headlines(self.timeline), *largest, sentences.trust_line(self.batch, self.shares)]

    @property
    def trust(self) -> list[str]:
        return [*sentences.trust_paragraphs(self.batch, self.shares, self.margin), *self.notes]

    @cached_property
    def parts(self) -> list[DocumentPart]:
        return list(self._parts())

    def _parts(self) -> Iterator[DocumentPart]:
        has_trend = len(self.trend.groups) > 1
        # Two periods are no trend to open with.
        opening = TREND if len(self.trend.groups) > 2 else BARS
        yield from (SectionHeading(self.title, 0), Prose(self.coverage, muted=True))
        yield from (SectionHeading("In short"), Bullets(self.in_short), PictureSlot(opening))
        yield Prose(self._picture_key(opening), muted=True)
        yield from self._shares()
        if self.batch.topics:
            yield from self._topics()
        if has_trend:
            yield SectionHeading(f"Shares by {self.trend.titles[0]}")
            if opening != TREND:
                yield from (PictureSlot(TREND), Prose(self._picture_key(TREND), muted=True))
            yield from _grouped(self.trend)
        for each in self.breakdowns:
            yield SectionHeading(f"Shares by {' and '.join(each.titles)}")
            yield from _grouped(each)
        yield from self._classes()
        yield SectionHeading("How far to trust the figures")
        yield from map(Prose, self.trust)
        yield from (SectionHeading("Method"), Prose(sentences.method_paragraph(self.timeline)))

    def _picture_key(self, name: str) -> str:
        groups = list(self.trend.groups.values()) if name == TREND else [self.shares]
        by = f" by {self.trend.titles[0]}" if name == TREND else ""
        most = MOST_LINES if name == TREND else MOST_BARS
        which = "each class" if len(self.shares.classes) <= most else f"{most} of the classes"
        key = [f"The share of {which}{by}."]
        if any(each.corrected and not each.exact for each in groups):
            key.append(
                f"{'Shading shows' if name == TREND else 'The thin lines show'} where the true share "
                "probably lies."
            )
        if not all(each.corrected for each in groups):
            key.append(
                f"{'A hollow point' if name == TREND else 'Each bar'} is only the model's count, and may be "
                "far off."
            )
        return " ".join(key)

    def _shares(self) -> Iterator[DocumentPart]:
        shares, comparison = self.shares, self.timeline.latest
        if comparison and comparison.now is not self.timeline.current.whole:
            comparison = None
        has_range = shares.corrected and not shares.exact
        header = ["Class", f"{self.unit.capitalize()}s", "Share"]
        header += ["Likely range"] * has_range
        header += [f"{comparison.before.name:.30}", "Change"] if comparison else []
        rows, bold = list[list[str]](), set[int]()
        for at in shares.order:
            row = [shares.classes[at], f"{shares.counts[at]:,}", rough(shares.estimate[at])]
            row += [f"{span}%" if (span := rough_range(shares, at)) else "not known"] * has_range
            if comparison:
                change, known = comparison.changes[shares.classes[at]], comparison.before.shares.classes
                row += [rough(change.before) if change.name in known else "–", change.written]
                bold |= {len(rows)} if change.verdict == CLEAR else set()
            rows.append(row)
        widths = [3 if comparison else 5, 1, 1.2, *[1.6] * has_range, *([1.6, 1.9] if comparison else [])]
        yield SectionHeading(f"Shares in {self.timeline.current.whole.name}")
        yield TextTable(header, rows, widths, bold=frozenset(bold))
        key = ["The true share lies in the likely range 19 times out of 20."] * has_range
        if not shares.corrected:
            key.append(
                "These figures only count the model's labels. They do not allow for its mistakes, so they "
                "may be far off."
            )
        key += ["“No clear change” means that chance could explain the difference."] * bool(
            comparison and comparison.having(UNCLEAR)
        )
        if len(self.batch.without_class) and not shares.sample:
            key.append(f"The texts that seem to be on a new topic are counted under {NONE}.")
        yield from [Prose(" ".join(key), muted=True)] * bool(key)

    def _topics(self) -> Iterator[DocumentPart]:
        yield SectionHeading("New topics")
        for topic in self.batch.topics:
            yield SectionHeading(sentences.topic_headline(topic), 2)
            yield Prose(f"{sentences.topic_fate(self.batch, topic)} For example:")
            yield Bullets([quotation(self.batch, row) for row in topic.typical.tolist()])

    def _classes(self) -> Iterator[DocumentPart]:
        shares, codebook, typical = self.shares, self.batch.model.codebook, typical_texts(self.batch)
        if not (typical or codebook.described):
            return
        yield SectionHeading("The classes, with typical texts")
        for at in shares.order:
            name = shares.classes[at]
            if name == NONE and not typical.get(name):
                continue
            yield SectionHeading(
                f"{name}: {counted(shares.counts[at], self.unit)}, {rough(shares.estimate[at])}", 2
            )
            yield from [Prose(codebook[name].description)] * bool(codebook[name].description)
            yield (
                Bullets(typical[name])
                if name in typical
                else Prose("No text was given this label.", muted=True)
            )


def typical_texts(batch: FileBatch) -> dict[str, list[str]]:
    """A few different texts of each class."""
    corpus, found = batch.corpus, dict[str, list[int]]()
    if batch.model.tags_tokens or not corpus.has_text or corpus.has_sequences:
        return {}
    rows, known = difference(batch.counted, batch.without_class), {*batch.model.classes, NONE}
    for row in rows[np.argsort(-batch.confidence[rows], kind="stable")].tolist():
        own = corpus.learnt_labels(row) if corpus.origin(row) in BY_PEOPLE else ()
        for name in own if own and (corpus.origin(row) or known.issuperset(own)) else batch.labels[row]:
            found.setdefault(name, []).append(row)
    # The surest are often the oddest, such as a text that is one key word.
    spread = {
        name: own[len(own) // 8 :: max(len(own) // 8, 1)][: 2 * _TYPICAL] for name, own in found.items()
    }
    return {
        name: list(dict.fromkeys(quotation(batch, row) for row in own))[:_TYPICAL]
        for name, own in spread.items()
    }


def _grouped(breakdown: ShareBreakdown) -> Iterator[DocumentPart]:
    """A row for each group and a column for each class."""
    whole, groups = breakdown.whole, list(breakdown.groups.items())
    names = [whole.classes[at] for at in whole.order[:_MOST_CLASSES]]

    def cell(shares: Shares, name: str) -> str:
        if name not in shares.classes:
            return "–"
        at = shares.classes.index(name)
        span = f"\n{span.replace(' to ', '–')}%" if (span := rough_range(shares, at)) else ""
        return f"{rough(shares.estimate[at])} ({shares.counts[at]:,}){'' if shares.known[at] else '*'}{span}"

    tables = math.ceil(len(names) / (_ACROSS - len(breakdown.titles)))
    across = math.ceil(len(names) / tables)
    for start in range(0, len(names), across):
        some = names[start : start + across]
        rows = [
            [*map(date_in_words, group), f"{shares.texts:,}", *(cell(shares, name) for name in some)]
            for group, shares in groups[-_MOST_GROUPS:]
        ]
        header = [
            *(title[:1].upper() + title[1:] for title in breakdown.titles),
            "All",
            *map(_breakable, some),
        ]
        widths = [*[1.5] * len(breakdown.titles), 0.9, *[1.4] * len(some)]
        yield TextTable(header, rows, widths, len(breakdown.titles))
    key = "Each cell has the share and the number of texts"
    has_ranges = any(each.corrected and not each.exact for _, each in groups)
    key += ", with the likely range of the share below." if has_ranges else "."
    if not all(each.known.all() for _, each in groups):
        key += " A star marks a plain count of the model's labels, which may be far off."
    if len(whole.classes) > len(names) or len(groups) > _MOST_GROUPS:
        key += " Only a part fits here. The Excel form of this report has every class and every group."
    yield Prose(key, muted=True)


def _breakable(name: str) -> str:
    """A name such as card_payment_fee_charged must be able to wrap in a narrow column."""
    return name.replace("_", " ") if len(name) > 12 else name
