"""Several corpora as one."""

from collections import Counter
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import PER_DOCUMENT, Corpus, Numbers
from workbench.engine.corpus.renaming import spelt_like
from workbench.engine.corpus.targets import inflections, lemma_of


def unique(names: Iterable[str], earlier: MutableMapping[str, int] | None = None) -> list[str]:
    """The names, with #2, #3 and so on after any that is repeated. `earlier` counts uses across calls."""
    given = list(names)
    taken = set(given)
    if earlier is None and len(taken) == len(given):
        return given
    uses = {} if earlier is None else earlier
    for index, name in enumerate(given):
        uses[name] = uses.get(name, 0) + 1
        if uses[name] > 1:
            while (new := f"{name}#{uses[name]}") in taken or new in uses:
                uses[name] += 1
            given[index], uses[new] = new, 1
    return given


def concatenate(corpora: Sequence[Corpus], parts: Sequence[str] | None = None) -> Corpus:
    """The documents in order, with labels spelt as in the first corpus. `parts` names each one's part."""
    first = corpora[0]
    for other in corpora:
        if other.token_labelling != first.token_labelling:
            raise WorkbenchError(
                f"Only one of {first.name} and {other.name} labels each token. Open them one at a time."
            )
    corpora = [first, *(spelt_like(corpus, first.classes) for corpus in corpora[1:])]
    if first.tasks and first.targets:
        corpora = [_with_words_of(first, corpus) for corpus in corpora]
    if parts is not None:
        corpora = [replace(one, parts=[part] * len(one)) for one, part in zip(corpora, parts, strict=True)]
    if first.token_labelling:
        # Each file numbers its sentences from 1.
        corpora = [_own_groups(corpus, number) for number, corpus in enumerate(corpora)]

    def joined(values: Iterable[Sequence[Any] | None], blank: Any) -> list[Any]:
        found: list[Any] = []
        for corpus, cells in zip(corpora, values, strict=True):
            found.extend([blank] * len(corpus) if cells is None else cells)
        return found

    def by_name(tables: list[Mapping[str, Sequence[str]]]) -> dict[str, Sequence[str]]:
        names = dict.fromkeys(name for table in tables for name in table)
        return {name: joined((table.get(name) for table in tables), "") for name in names}

    blanks = PER_DOCUMENT | {"parts": "train"}
    present = [name for name in blanks if any(getattr(corpus, name) is not None for corpus in corpora)]
    changes: dict[str, Any] = {
        name: joined((getattr(corpus, name) for corpus in corpora), blanks[name]) for name in present
    }
    changes["ids"] = unique(changes["ids"])
    return replace(
        first,
        fields=by_name([corpus.fields for corpus in corpora]),
        columns=by_name([corpus.columns for corpus in corpora]),
        numbers=_numbers(corpora),
        multi_label=any(corpus.multi_label for corpus in corpora),
        assumptions=tuple(dict.fromkeys(line for corpus in corpora for line in corpus.assumptions)),
        warnings=tuple(dict.fromkeys(line for corpus in corpora for line in corpus.warnings)),
        **changes,
    )


def _with_words_of(first: Corpus, corpus: Corpus) -> Corpus:
    """A file that marks only one word does not name it. Beside several words, it needs the name."""
    if corpus.tasks or not corpus.targets:
        return corpus
    word_of = {form: task for task in first.task_names for form in inflections(lemma_of(task))}
    uses = Counter(zip(first.target_words.tolist(), first.tasks or (), strict=True))
    # Where words share a form, the commoner one comes last and takes it.
    word_of |= dict(pair for pair, _ in reversed(uses.most_common()))
    return replace(corpus, tasks=[form and word_of.get(form, form) for form in corpus.target_words.tolist()])


def _own_groups(corpus: Corpus, number: int) -> Corpus:
    if not number or corpus.groups is None:
        return corpus
    renamed = {group: f"{number + 1}/{group}" for group in set(corpus.groups)}
    return replace(corpus, groups=[renamed[group] for group in corpus.groups])


def _numbers(corpora: Sequence[Corpus]) -> Numbers | None:
    names = tuple(
        dict.fromkeys(name for corpus in corpora if corpus.numbers for name in corpus.numbers.names)
    )
    if not names:
        return None
    index_of = {name: index for index, name in enumerate(names)}
    blocks = []
    for corpus in corpora:
        shape = (len(corpus), len(names))
        if corpus.numbers is None:
            blocks.append(scipy_sparse().csr_matrix(shape))
            continue
        values = corpus.numbers.values.tocsr()
        moved = np.array([index_of[name] for name in corpus.numbers.names], dtype=np.int32)
        blocks.append(
            scipy_sparse().csr_matrix((values.data, moved[values.indices], values.indptr), shape=shape)
        )
    return Numbers(names, scipy_sparse().vstack(blocks, format="csr").sorted_indices())
