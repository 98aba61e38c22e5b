"""Targets in a table: marked in its texts, or named in a column."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import unmark
from workbench.engine.corpus.targets import find_target, inflections, related_forms
from workbench.engine.reading.session import Session


def with_marked_targets(corpus: Corpus, session: Session) -> Corpus:
    marked = sum("[[" in text or "<head>" in text for text in corpus.texts)
    expected = session.like is not None and session.like.targets is not None
    # A stray [[link]] among many texts is part of its text.
    needed = 1 if expected else max(sum(map(bool, corpus.texts)) / 2, 1)
    if marked < needed:
        return corpus
    unmarked = [unmark(text) for text in checked(corpus.texts, session.progress)]
    targets = [target for _, target in unmarked]
    if sum(target is not None for target in targets) < needed:
        return corpus
    corpus = replace(corpus, texts=[text for text, _ in unmarked], targets=targets)
    return replace(corpus, token_labelling=_marks_every_token(corpus))


def _marks_every_token(corpus: Corpus) -> bool:
    """Whether each group is one sentence, with a row for each of its tokens in turn."""
    if corpus.groups is None or len(set(corpus.groups)) == len(corpus):
        return False
    for _, group in groupby(range(len(corpus)), key=corpus.groups.__getitem__):
        rows = list(group)
        tokens = "".join(corpus.texts[row][slice(*corpus.target(row) or (0, 0))] for row in rows)
        if tokens.replace(" ", "") != corpus.texts[rows[0]].replace(" ", ""):
            return False
    return True


def warn_of_several_words(corpus: Corpus, session: Session) -> None:
    """Marks alone make one model, which is wrong if each sense belongs to one of several words."""
    if corpus.targets is None or corpus.token_labelling or not session.labelled:
        return
    marked = defaultdict[str, Counter[str]](Counter)
    for text, span, answers in zip(corpus.texts, corpus.targets, corpus.labels, strict=True):
        if span and answers:
            marked[answers[0]][text[slice(*span)].lower()] += 1
    words: dict[str, set[str]] = {}
    for forms in checked(marked.values(), session.progress, every=1):
        usual = forms.most_common(1)[0][0]
        family = next((each for each in words.values() if usual in each), None) or related_forms(usual)
        # Labels that many words share, such as literal and figurative, are rightly learnt by one model.
        if sum(forms[form] for form in family) < 0.9 * forms.total():
            return
        if family not in words.values():
            words[usual] = family
    if len(words) > 1:
        session.warn(
            f"The marks are on different words, such as {quoted(list(words)[:3])}, but one model will learn "
            'them all. To give each word its own model, add a column "word" that names it.'
        )


def with_target_column(corpus: Corpus, words: Sequence[str], senses: bool, session: Session) -> Corpus:
    forms = {word: frozenset(inflections(word)) for word in set(words)}
    targets = [
        corpus.target(row) or find_target(corpus.texts[row], forms[word])
        for row, word in checked(enumerate(words), session.progress)
    ]
    # "served" and "serves" are the same task as "serve".
    lemmas: dict[str, str] = {}
    for word in sorted(forms, key=lambda word: (-len(word), word)):
        if not re.search(r"[.-][nvar]$", word):
            lemmas |= dict.fromkeys(forms[word], word.lower())
    tasks = [lemmas.get(word.lower(), word) for word in words]
    tasks_of_label = defaultdict(set)
    for answers, task in zip(corpus.labels, tasks, strict=True):
        tasks_of_label[answers[:1]].add(task)
    # Labels that all the words share, such as literal and figurative, are learnt by one model.
    apart = senses or all(len(found) == 1 for label, found in tasks_of_label.items() if label)
    return replace(corpus, targets=targets, tasks=tasks if apart and len(set(tasks)) > 1 else None)
