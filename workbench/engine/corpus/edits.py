"""Mending a corpus. Each edit gives a new one with the same ids, so undoing is going back to the old."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted, listed, quoted
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import NONE, tidy
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook
from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.engine.corpus.marks import Span, unmark
from workbench.engine.corpus.relabelling import Relabelling, editable
from workbench.engine.corpus.renaming import renamed
from workbench.engine.corpus.targets import find_target, inflections, related_forms


def _renamed_palette(corpus: Corpus, names: Mapping[str, str]) -> tuple[str, ...]:
    """A merged class keeps the colour of the one that has its name, or else of the largest."""
    heirs: dict[str, str] = {}
    for old in sorted(
        corpus.classes, key=lambda old: (names.get(old, old) != old, -corpus.class_counts[old])
    ):
        heirs.setdefault(names.get(old, old), old)
    new_name = {old: new for new, old in heirs.items()}
    return tuple(new_name.get(old, "" if old in heirs else old) for old in corpus.palette)


def _check_classes(corpus: Corpus, names: Iterable[str]) -> None:
    if absent := [name for name in names if name not in corpus.class_counts]:
        raise WorkbenchError(f"There is no class {quoted(absent)}. Choose from: {quoted(corpus.classes)}.")


def rename_classes(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    """Old names to new. Classes that get the same name are merged."""
    _check_classes(corpus, names)
    if not all(map(tidy, names.values())):
        raise WorkbenchError("A class needs a name. Type one, or drop the class instead.")
    names = {old: tidy(new) for old, new in names.items()}
    mended = replace(renamed(editable(corpus), names), earlier_palette=_renamed_palette(corpus, names))
    return _with_notes_renamed(mended, names)


def _with_notes_renamed(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    """Rules and definitions follow their class, and go with one that is renamed to ""."""
    rules = ((names.get(label, label), pattern) for label, pattern in corpus.rules)
    order = tuple(dict.fromkeys(filter(None, (names.get(name, name) for name in corpus.order))))
    kept = tuple(dict.fromkeys(rule for rule in rules if rule[0]))
    return replace(corpus, rules=kept, codebook=corpus.codebook.renamed(names), order=order)


def describe_classes(corpus: Corpus, descriptions: Mapping[str, str]) -> Corpus:
    changed = (
        replace(corpus.codebook[name], description=text.strip()) for name, text in descriptions.items()
    )
    return replace(editable(corpus), codebook=corpus.codebook.with_definitions(changed))


def with_codebook(corpus: Corpus, codebook: Codebook) -> Corpus:
    """With the classes of a codebook too. A name that differs from a label only in spelling is that label."""
    if not corpus.has_standalone_texts:
        raise WorkbenchError(
            f"A codebook is for texts and word senses, and {corpus.name} holds {corpus.kind}."
        )
    return replace(corpus, codebook=corpus.codebook.merged(codebook, corpus.classes))


def drop_classes(corpus: Corpus, names: Iterable[str]) -> Corpus:
    """Without these classes' documents.

    Tokens lose their label instead, so that sentences stay whole, and so do texts that came with none.
    """
    dropped = dict.fromkeys(names, "")
    _check_classes(corpus, dropped)
    if len(dropped) == len(corpus.classes) and len(corpus.labelled):
        raise WorkbenchError("That would drop every class. Keep at least one.")
    if corpus.multi_label:
        left = renamed(editable(corpus), dropped)
        labels = [now or (before and (NONE,)) for now, before in zip(left.labels, corpus.labels, strict=True)]
        return _with_notes_renamed(left if NONE in dropped else replace(left, labels=labels), dropped)
    gone = {row for row in corpus.labelled_by(*SAMPLED).tolist() if corpus.labels[row][0] in dropped}
    left = editable(corpus)
    if gone and not corpus.token_labelling:
        left = left.take([row for row in range(len(corpus)) if row not in gone])
    return _with_notes_renamed(renamed(left, dropped), dropped)


def relabel(corpus: Corpus, rows: Iterable[int], label: str | None) -> Corpus:
    """With a new label for some documents. None or "" leaves them unlabelled."""
    return Relabelling.by_hand(corpus, rows, label).applied(corpus)


def with_order(corpus: Corpus, order: Sequence[str]) -> Corpus:
    return corpus if tuple(order) == corpus.order else replace(corpus, order=tuple(order))


def with_several_labels(corpus: Corpus) -> Corpus:
    """So that a text may be given more than one."""
    return replace(editable(corpus), multi_label=True, order=(), labels=[own[:1] for own in corpus.labels])


def without_labels(corpus: Corpus) -> Corpus:
    """To be labelled afresh. What was taken for the label stays, as a field."""
    name = next((name for name, role in corpus.roles.items() if role == "label"), "earlier label")
    earlier = {name: list(map(corpus.written, range(len(corpus))))} if corpus.classes else {}
    return replace(
        corpus,
        labels=[()] * len(corpus),
        fields={**corpus.fields, **earlier},
        roles={column: "field" if role == "label" else role for column, role in corpus.roles.items()},
        parts=None,
        strata=None,
        origins=None,
        blind=None,
        asked=None,
        rules=(),
        order=(),
        codebook=NO_CODEBOOK,
        earlier_palette=(),
        assumptions=(),
        warnings=(),
    )


def add_documents(corpus: Corpus, added: Corpus) -> Corpus:
    """With more documents at the end, such as those of `read_pasted` or `Corpus.from_texts`."""
    if corpus.has_text != added.has_text or corpus.token_labelling != added.token_labelling:
        raise WorkbenchError(
            f"{corpus.name} holds {corpus.kind}, and these are {added.kind}. Add the same kind."
        )
    added = _with_targets_of(corpus, added) if corpus.has_senses else added
    taken = set(corpus.ids)
    ids = list(islice((name for n in count(1) if (name := f"added-{n}") not in taken), len(added)))
    if "id" in added.roles.values() and taken.isdisjoint(added.ids):
        ids = list(added.ids)
    groups = added.groups and [group and f"{ids[0]}/{group}" for group in added.groups]
    added = replace(
        added,
        ids=ids,
        strata=[""] * len(added),
        groups=groups if added.token_labelling else added.groups,
        targets=None if corpus.targets is None else added.targets,
        tasks=added.tasks if corpus.tasks else None,
        parts=None,
        assumptions=(),
    )
    return concatenate([editable(corpus), added])


def _with_targets_of(corpus: Corpus, added: Corpus) -> Corpus:
    """Find the corpus's target words in new texts, and the task that each belongs to."""
    task_of = {form: task for task in corpus.task_names for form in inflections(task)}
    for row, text in enumerate(corpus.texts):
        if span := corpus.target(row):
            task_of[text[slice(*span)].lower()] = corpus.tasks[row] if corpus.tasks else ""
    for form, task in list(task_of.items()):
        task_of = dict.fromkeys(related_forms(form), task) | task_of
    texts, targets, tasks = [], [], []
    for row, given in enumerate(added.texts):
        text, span = (given, added.target(row)) if added.target(row) else unmark(given)
        span = span or find_target(text, task_of)
        if span is None or (corpus.tasks and text[slice(*span)].lower() not in task_of):
            raise WorkbenchError(f'"{text:.60}" has none of the target words. Mark one, as in [[word]].')
        texts.append(text)
        targets.append(span)
        tasks.append(task_of.get(text[slice(*span)].lower(), ""))
    return replace(added, texts=texts, targets=targets, tasks=tasks)


def name_target(corpus: Corpus, word: str, progress: Progress | None = None) -> Corpus:
    """As a word-sense task on a word and its inflections. Documents without the word are left out."""
    return with_target(editable(corpus), word, progress or Progress())


def with_target(corpus: Corpus, word: str, progress: Progress, keep_all: bool = False) -> Corpus:
    forms = frozenset(inflections(word))
    targets: list[Span | None] = []
    for row, text in checked(enumerate(corpus.texts), progress):
        marked = corpus.target(row)
        if marked and text[slice(*marked)].lower() in forms:
            targets.append(marked)
        else:
            targets.append(None if corpus.token_labelling else find_target(text, forms))
    found: Sequence[int] = [row for row, target in enumerate(targets) if target]
    if not found and not keep_all:
        raise WorkbenchError(f'No text in {corpus.name} has the word "{word}".', "Name {another target}.")
    senses = replace(corpus, targets=targets, tasks=None, token_labelling=False)
    if keep_all or len(found) == len(corpus):
        return senses
    absent = [name for name, target in zip(corpus.ids, targets, strict=True) if not target]
    warning = f'Left out {counted(len(absent), "document")} without the word "{word}": {listed(absent)}.'
    return replace(senses.take(found), warnings=(*corpus.warnings, warning))


def can_be_ordered(corpus: Corpus) -> bool:
    return len(corpus.classes) > 2 and not corpus.multi_label


def can_allow_several(corpus: Corpus) -> bool:
    """Whether `with_several_labels` has anything to do."""
    return corpus.kind == "texts" and not corpus.multi_label


def against_rest(corpus: Corpus, label: str) -> Corpus:
    """With two classes: the texts that have a label, and the rest."""
    # The label must sort second, as the positive class does.
    rest = f"(not {label})" if label > f"(not {label})" else f" not {label}"
    labels = [answers and (label if label in answers else rest,) for answers in corpus.labels]
    return replace(
        corpus, labels=labels, multi_label=False, earlier_palette=corpus.palette, codebook=NO_CODEBOOK
    )
