"""Signs that a file was misread. A score on such a reading would mean nothing, so it is not taken unasked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import OUTSIDE
from workbench.engine.reading.column_names import label_rank
from workbench.engine.reading.session import Session
from workbench.engine.reading.tables.nested_cells import is_nested, items_in
from workbench.engine.reading.tables.profile import is_moment

_FEWEST_LABELS = 20
_FEWEST_OF_ONE_CLASS = 10
_NEARLY_ALL = 0.9
_SAMPLED = 400
_SHOWN = 5
_NUMBER = re.compile(r"[-+.,:/%\s]*+\d[-+\d.,:/%\s]*+")
_TAG = re.compile(r"</?[A-Za-z?!][^<>]*>")
# Such as "Sentence: 7" and "scan_007.png".
_COUNTER = re.compile(r"[^\W\d]{1,12}[\s:#_.-]{0,3}\d+(\.\w{2,4})?", re.ASCII)
# A hash or UUID, a long number, a web address or a mail address.
_ID = re.compile(r"(?=.*\d)[0-9a-f-]{16,}|\D{0,6}\d{7,}|https?://\S+|\S+@\S+\.\w+", re.IGNORECASE)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DATE = re.compile(
    rf"(19|20)\d\d[-/]\d\d|(\w+,? )?(\d\d?[ -]{_MONTH},?[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})\b.*",
    re.IGNORECASE,
)
NAMES_OF_LABELS = {"label", "labels", "y", "targets", "classes", "gold", "tags"}
_JOIN_OR_CLASSES = "If so, {give join:line}. If each file is one class, {give format:class-files}."


def few_repeated(values: Sequence[str]) -> bool:
    """Whether these look like labels, and not like texts."""
    filled = [value for value in values if value.strip()]
    few = len(filled) >= 4 and len(set(filled)) <= 0.6 * len(filled)
    return few and sum(len(value.split()) for value in filled) <= 4 * len(filled)


def doubt_class_files(read: Mapping[str, Corpus], session: Session) -> None:
    lists = {file: len(corpus) for file, corpus in read.items() if few_repeated(corpus.texts)}
    for file, corpus in read.items():
        if file not in lists and (
            key := next((key for key in lists if abs(lists[key] - len(corpus)) <= 1), None)
        ):
            # The preview then shows the start of both, as they would be learnt from.
            starts = (each.take(range(min(len(each), _SHOWN))) for each in (corpus, read[key]))
            session.unfinished = concatenate(list(starts))
            cause = f"{key} is as long as {file} and holds a few repeated values, so it may be its labels."
            session.doubt(cause, _JOIN_OR_CLASSES)
    for file, corpus in read.items():
        if corpus.classes and corpus.classes[0].lower() in NAMES_OF_LABELS:
            cause = (
                f"{file} is named like a file of labels, but it does not have one line for each text of "
                "another file."
            )
            session.doubt(
                cause,
                "Make sure that it has one line for each text. If each file is one class, {give "
                "format:class-files}.",
            )


def _is_markup(text: str) -> bool:
    return 5 * len(_TAG.sub("", text).strip()) < 2 * len(text.strip())


def _is_date(cell: str) -> bool:
    bare = cell.strip("[](),: ")
    # 1.2.3 is the number of a section in a codebook.
    return (is_moment(bare) and not re.fullmatch(r"\d\d?([-.]\d\d?)[-.]\d", bare)) or bool(
        _DATE.fullmatch(bare)
    )


def _is_json(cell: str) -> bool:
    return is_nested(cell) or len(items_in(cell) or ()) > 1 or bool(re.match(r"""["']\w+["']\s*:""", cell))


# What a class or a text should not look like.
_Looks = dict[str, Callable[[str], object]]
_ODD_CLASSES: _Looks = {
    "dates or times": _is_date,
    "JSON": _is_json,
    "ids or addresses": _ID.fullmatch,
    "fractions or measurements": re.compile(r"-?\d*\.\d{3,}").fullmatch,
}
_ODD_TEXTS: _Looks = {
    "dates or times": _is_date,
    "bare numbers": _NUMBER.fullmatch,
    "markup": _is_markup,
    "JSON": is_nested,
    "counters or ids": lambda text: _COUNTER.fullmatch(text) or (_ID.fullmatch(text) and "/" not in text),
}


def doubt_reading(corpus: Corpus, session: Session) -> None:
    if not corpus.classes:
        return
    # A codebook vouches for the labels that it names, even if each occurs once.
    named = 2 * sum(map(session.names_class, corpus.classes)) > len(corpus.classes)
    causes = _about_tokens(corpus) if corpus.has_sequences else _about_classes(corpus)
    if not named and (cause := next(causes, None)):
        cure = "{Name the labels with label_column}, or {give format}. "
        session.doubt(cause, cure + "If there are none, {give label_column:none}.")
    if corpus.has_text and (cause := next(_about_texts(corpus), None)):
        chosen = bool(session.options.text_column) or "text" in session.options.roles.values()
        session.doubt(cause, "{Name the texts with text_column}, or {give format}.", settled=chosen)


def _sample(corpus: Corpus) -> list[tuple[str, tuple[str, ...]]]:
    """Some documents' starts, or their targets if each token is a document, with their labels."""
    rows = range(0, len(corpus), len(corpus) // _SAMPLED + 1)
    spans = (corpus.target(row) if corpus.has_sequences else None for row in rows)
    return [
        (corpus.texts[row][slice(*span or (1000,))].strip(), corpus.labels[row])
        for row, span in zip(rows, spans, strict=True)
    ]


def _about_classes(corpus: Corpus) -> Iterator[str]:
    counts, labelled, name = corpus.class_counts, len(corpus.labelled), corpus.name
    for kind, test in _ODD_CLASSES.items():
        odd = [label for label in counts if test(label)]
        # JSON is never a class's name, so a little of it is enough.
        if (10 if kind == "JSON" else 2) * sum(
            map(counts.__getitem__, odd)
        ) > labelled and not corpus.has_senses:
            yield f"The classes of {name} look like {kind}, such as {quoted(odd[:2])}."
    alone = sum(count == 1 for count in counts.values())
    if labelled >= _FEWEST_LABELS and alone >= _NEARLY_ALL * max(labelled, len(counts)) and not corpus.tasks:
        yield (
            f"In {name}, {alone:,} of the {labelled:,} labels occur only once, so they may really be ids "
            "or texts."
        )
    if everywhere := [
        label for label, count in counts.items() if count == len(corpus) >= _FEWEST_OF_ONE_CLASS
    ]:
        yield (
            f'Every text of {name} has the label "{everywhere[0]:.40}", so a model can learn nothing from '
            "that label."
        )
    if corpus.kind == "texts" and _are_own_words(corpus):
        commonest = [label for label, _ in Counter(counts).most_common(3)]
        yield f"The classes of {name}, such as {quoted(commonest)}, seem to be words of the texts."


def _are_own_words(corpus: Corpus) -> bool:
    """As when a text's first word, or a column of keywords, is taken for the label."""
    pairs = [(text, answers[0]) for text, answers in _sample(corpus) if text and answers]
    words = [set(re.findall(r"\w+", text.lower())) for text, _ in pairs]
    if corpus.format != "label-lines":
        column = next((name for name, role in corpus.roles.items() if role == "label"), "label")
        found = sum(
            set(re.findall(r"\w+", label.lower())) <= own
            for (_, label), own in zip(pairs, words, strict=True)
        )
        return label_rank(column) > 5 and len(corpus.classes) >= 5 and found >= _NEARLY_ALL * len(pairs) > 0
    uses = Counter(word for own in words for word in own)
    classes = Counter(label.lower() for _, label in pairs if label.isalpha())
    # Such a word is common within the texts too, or else it is a sentence's capitalised start.
    common = sum(count for label, count in classes.items() if 2 * uses[label] >= count)
    opening = sum(label.istitle() and text[0].islower() and text[-1] in ".!?" for text, label in pairs)
    return len(classes) > 2 and max(common, opening) > 0.6 * len(pairs)


def _about_tokens(corpus: Corpus) -> Iterator[str]:
    pairs, counts = [(word, own[0]) for word, own in _sample(corpus) if own], corpus.class_counts
    if len(counts) == 1 and len(corpus) >= _FEWEST_OF_ONE_CLASS:
        yield f'Every token of {corpus.name} has the label "{corpus.classes[0]:.40}".'
    alike = sum(word.lower()[:3] == label.lower()[:3] and word.isalpha() for word, label in pairs)
    labels, words = len({label for _, label in pairs}), len({word for word, _ in pairs})
    varied = labels > max(0.8 * words, 50)
    if 2 * alike > len(pairs) or varied:
        yield f"The labels of {corpus.name}, such as {quoted(corpus.classes[-3:])}, look like words."
    for kind, test in _ODD_CLASSES.items():
        if OUTSIDE not in counts and 2 * sum(bool(test(label)) for _, label in pairs) > len(pairs):
            yield f"The labels of {corpus.name} look like {kind}, such as {quoted(corpus.classes[:2])}."


def _about_texts(corpus: Corpus) -> Iterator[str]:
    every = [text for text, answers in _sample(corpus) if answers]
    texts = list(filter(None, every))
    if len(every) >= 4 and len(texts) <= (1 - _NEARLY_ALL) * len(every):
        yield f"Nearly all the texts of {corpus.name} are empty."
    for kind, test in _ODD_TEXTS.items():
        if len(texts) >= 4 and sum(bool(test(text)) for text in texts) >= _NEARLY_ALL * len(texts):
            yield f'The texts of {corpus.name} are {kind}, such as "{" ".join(texts[0].split()):.40}".'
