"""Signs that a file was misread. A score on such a reading would mean nothing, so it is not taken unasked."""

import re
from collections.abc import Mapping, Sequence

from workbench.engine.base.messages import Message
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session

_FEWEST_LABELS = 20
_NEARLY_ALL = 0.9
_SAMPLED = 400
_SHOWN = 5
_NUMBER = re.compile(r"[-+.,:/%\s]*+\d[-+\d.,:/%\s]*+")
_TAG = re.compile(r"</?[A-Za-z?!][^<>]*>")


def _doubt(session: Session, cause: str, cure: str, *, settled: bool = False) -> None:
    options = session.options
    if not session.labelled or session.like is not None:
        return
    if not (settled or options.format or options.label_column or "label" in options.roles.values()):
        raise Ambiguous(cause, cure)
    session.warn(Message(cause, "If that is not meant, no score on it means anything."))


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
            _doubt(
                session,
                cause,
                "If so, {give join:line}. If each file is one class, {give format:class-files}.",
            )


def _is_markup(text: str) -> bool:
    return 5 * len(_TAG.sub("", text).strip()) < 2 * len(text.strip())


def doubt_reading(corpus: Corpus, session: Session) -> None:
    counts, labelled = corpus.class_counts, len(corpus.labelled)
    alone = sum(count == 1 and not session.names_class(name) for name, count in counts.items())
    if labelled >= _FEWEST_LABELS and alone >= _NEARLY_ALL * labelled and not corpus.tasks:
        cause = f"In {corpus.name}, {alone:,} of the {labelled:,} labels occur only once, as ids or texts do."
        _doubt(session, cause, "Name the labels with {label_column}, or {give format}.")
    texts = [text[:1000] for text in corpus.texts[:: len(corpus) // _SAMPLED + 1] if text.strip()]
    chosen = bool(session.options.text_column) or "text" in session.options.roles.values()
    for kind, test in (("bare numbers", _NUMBER.fullmatch), ("markup", _is_markup)):
        if counts and len(texts) >= 4 and sum(bool(test(text)) for text in texts) >= _NEARLY_ALL * len(texts):
            cause = f'The texts of {corpus.name} are {kind}, such as "{" ".join(texts[0].split()):.40}".'
            _doubt(session, cause, "Name the texts with {text_column}, or {give format}.", settled=chosen)
