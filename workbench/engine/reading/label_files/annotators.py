"""A file for each annotator, all with the same texts, as doccano exports a project."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.engine.base.phrases import counted, quoted
from workbench.engine.corpus.combine import concatenate, unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import OUTSIDE
from workbench.engine.corpus.from_python import EMPTY_LIST
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.reading.session import Session

_FEWEST_SHARED = 4
# A text, its id if it has one of its own, and how often it has come before in its file.
_Key = tuple[str, str, int]


def _units(corpus: Corpus) -> dict[_Key, range]:
    """The rows of each text. A sentence has one for each token."""
    starts = (
        np.flatnonzero(corpus.opens_sentence).tolist() if corpus.has_sequences else list(range(len(corpus)))
    )
    has_ids, seen, found = "id" in corpus.roles.values(), Counter[tuple[str, str]](), {}
    for start, end in zip(starts, [*starts[1:], len(corpus)], strict=False):
        text = "".join(corpus.texts[start].split()), corpus.ids[start] if has_ids else ""
        seen[text] += 1
        found[*text, seen[text]] = range(start, end)
    return found


def _is_answer(labels: tuple[Answers, ...]) -> bool:
    """The tool lists a text in everybody's file, whether or not they have labelled it."""
    return any(own not in ((), (EMPTY_LIST,), (OUTSIDE,)) for own in labels)


def _share_texts(files: list[dict[_Key, range]]) -> bool:
    uses = Counter(key for own in files for key in own)
    # The same id with the same text is no accident. Stock answers, such as "none", recur in any files.
    has_ids = all(name for _, name, _ in uses)
    for own in files:
        shared = sum(uses[key] > 1 and (*key[:2], 2) not in own for key in own)
        if shared < (0.1 * len(own) if has_ids else max(0.5 * len(own), _FEWEST_SHARED)):
            return False
    return True


def merged_annotators(read: Mapping[str, Corpus], session: Session) -> Corpus | None:
    """Each text once, with each file as a coder. None if the files do not share their texts."""
    if any(corpus.has_sequences for corpus in read.values()):
        # The file of somebody who marked no spans is not known to be of tokens.
        read = {file: own for file, own in read.items() if own.has_sequences or _is_answer(tuple(own.labels))}
    kinds = {corpus.kind if corpus.roles or corpus.has_sequences else "" for corpus in read.values()}
    if kinds not in ({"texts"}, {"tokens"}) or any(corpus.parts for corpus in read.values()):
        return None
    if len({name for corpus in read.values() for name, role in corpus.roles.items() if role == "text"}) > max(
        list(corpus.roles.values()).count("text") for corpus in read.values()
    ):
        return None
    units = {file: _units(corpus) for file, corpus in read.items()}
    if len(read) > 1 and not _share_texts(list(units.values())):
        return None
    whole, start = concatenate(list(read.values())), 0
    # By text and file, its rows in `whole`.
    places: dict[_Key, dict[str, range]] = {key: {} for own in units.values() for key in own}
    for file, own in units.items():
        for key, rows in own.items():
            places[key][file] = range(start + rows.start, start + rows.stop)
        start += len(read[file])
    kept: list[int] = []
    columns: dict[str, list[str]] = {file: [] for file in read}
    disputed = 0
    for by_file in places.values():
        given = {file: tuple(whole.labels[row] for row in rows) for file, rows in by_file.items()}
        answers = {file: labels for file, labels in given.items() if _is_answer(labels)}
        votes = [tuple(map(frozenset, labels)) for labels in answers.values()]
        disputed += len(set(votes)) > 1
        best = list(answers)[votes.index(max(votes, key=votes.count))] if votes else next(iter(by_file))
        kept += by_file[best]
        for file, cells in columns.items():
            own_labels = answers.get(file, ())
            fits = len(own_labels) == len(by_file[best])
            cells += map("; ".join, own_labels) if fits else [""] * len(by_file[best])
    # The merged labels are no coder's, so their columns go.
    labels = {name for corpus in read.values() for name, role in corpus.roles.items() if role == "label"}
    whole = replace(whole, columns={name: own for name, own in whole.columns.items() if name not in labels})
    ids = [name for corpus in read.values() for name in corpus.ids]
    merged = replace(whole, ids=ids if "id" in whole.roles.values() else whole.ids).take(kept)
    return _with_coders(
        merged, {file: cells for file, cells in columns.items() if any(cells)}, disputed, session
    )


def _with_coders(corpus: Corpus, by_file: dict[str, list[str]], disputed: int, session: Session) -> Corpus:
    own = dict(corpus.columns)
    names = unique([*own, *(os.path.splitext(file)[0] for file in by_file)])[len(own) :]
    coders = dict(zip(names, by_file.values(), strict=True))
    session.assume(
        f"The files hold the same texts, so each text is read once. {quoted(names)} are coders: people "
        "who labelled the same texts. You can compare them under Data > Coders."
    )
    if disputed:
        session.warn(
            f"The coders disagree on {counted(disputed, 'text')}. The most common answer was kept. In a "
            "tie, the first file's answer was kept."
        )
    if corpus.has_sequences:
        return replace(corpus, fields=coders)
    # They are not fields, from which a model could learn the answer.
    roles = {name: corpus.roles.get(name, "field") for name in own} | dict.fromkeys(coders, "ignored")
    return replace(corpus, columns=own | coders, roles=roles)
