"""Targets in a table: marked in its texts, or named in a column."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from workbench.engine.base.progress import checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import unmark
from workbench.engine.corpus.targets import find_target, inflections, lemma_of, related_forms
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


def _words_with_senses(corpus: Corpus, session: Session) -> dict[str, set[str]]:
    """Each marked word with its forms, if there are several and each has senses of its own."""
    marked = defaultdict[str, Counter[str]](Counter)
    for form, answers in zip(corpus.target_words.tolist(), corpus.labels, strict=True):
        if form and answers:
            marked[answers[0]][form] += 1
    words, senses = dict[str, set[str]](), Counter[str]()
    for forms in checked(marked.values(), session.progress, every=1):
        usual = forms.most_common(1)[0][0]
        word = next((word for word, family in words.items() if usual in family), usual)
        family = words.setdefault(word, related_forms(word))
        # Labels that many words share, such as literal and figurative, are rightly learnt by one model.
        if sum(forms[form] for form in family) < 0.9 * forms.total():
            return {}
        senses[word] += 1
    if sum(count > 1 for count in senses.values()) < 2:
        return {}
    seen = sorted(set(corpus.target_words.tolist()))
    return {min(filter(family.__contains__, seen), key=len): family for family in words.values()}


def with_marked_words(corpus: Corpus, session: Session) -> Corpus:
    """Marks on several words give each word its own model, as a column that names the words would."""
    if corpus.targets is None or corpus.token_labelling or not session.labelled:
        return corpus
    if like := session.like:
        words = {task: related_forms(lemma_of(task)) for task in like.task_names} if like.tasks else {}
    elif words := _words_with_senses(corpus, session):
        session.assume(f"The marks are on {len(words):,} different words, so each word gets its own model.")
    if not words:
        return corpus
    word_of = {form: word for word, family in words.items() for form in family}
    forms = frozenset(word_of)
    spans = [corpus.target(row) or find_target(text, forms) for row, text in enumerate(corpus.texts)]
    # By the marked form alone, since a word that was chosen by the label would give the label away.
    found = (corpus := replace(corpus, targets=spans)).target_words.tolist()
    return replace(corpus, tasks=[word_of.get(form, form or next(iter(words))) for form in found])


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
