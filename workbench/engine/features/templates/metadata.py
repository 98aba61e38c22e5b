"""Whatever a corpus holds beside its texts: fields, mail headers and numeric columns."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, scipy_sparse
from workbench.engine.base.chunks import slices_of
from workbench.engine.base.options import option
from workbench.engine.base.phrases import listed
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.blocks import Block, FeatureCounter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.tokeniser import normalise

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@([\w-]+(?:\.[\w-]+)+)")
_WORD = re.compile(r"[^\s,;:<>()\[\]\"=]+")
# A longer value is seldom met twice, so its words are features instead.
_LONGEST_VALUE, _LONGEST_READ = 40, 2000
_MOST_MULTIPLIED = 100
# That of a field with two values that are equally common.
_LEAST_EMPHASIS = 0.35
# Enough names to warn that fields are missing, without a sparse table's million.
_MOST_REMEMBERED = 1000


def _field_features(field: str, cell: str) -> Iterator[str]:
    value = normalise(" ".join(cell[:_LONGEST_READ].split()), True)
    if addresses := list(_ADDRESS.finditer(value)) if "@" in value else ():
        for address in addresses:
            yield f"{field}={address[0]}"
            yield f"{field} domain={address[1]}"
    elif len(value) > _LONGEST_VALUE:
        yield from (f"{field} has {word}" for word in _WORD.findall(value))
    elif value:
        yield f"{field}={value}"


def _all_names(corpus: Corpus) -> list[str]:
    return [*corpus.fields, *(corpus.numbers.names if corpus.numbers else ())]


@dataclass(frozen=True)
class Metadata(Template):
    name = "metadata"
    title = "Other columns"
    help = (
        "The values in a table's other columns (fields) or in a mail's headers, such as the sender's "
        "domain or a price."
    )
    example = "metadata:in_contacts=yes"
    follows_wording = False
    absent_is_missing = True

    fields: tuple[str, ...] = option(
        (), "The columns (fields) to use, one on each line. If you list none, all are used."
    )
    degree: int = option(
        1,
        "With 2, the square of each number is a feature too; with 3, its cube as well. Raise it to let "
        "the boundary between classes curve.",
        low=1,
        high=5,
    )
    products: bool = option(
        False,
        "Multiply each pair of numbers, and add the results as features. The model can then learn how two "
        "numbers act together.",
    )
    version: int = option(  # type: ignore[misc]
        2,
        "Leave this at 2. Version 1 is there for older models: with TF-IDF weighting, it lets a column "
        "with few different values count for more than the words.",
        low=1,
        high=2,
        advanced=True,
    )

    def counts_emphasis(self, shares: Array) -> float:
        """A yes or a no is in far more texts than any telling word, so at full weight it drowns the words."""
        # The chance that a second document lacks a value that a first one has.
        variety = float(np.average(1 - shares, weights=shares))
        return self.emphasis if self.version == 1 else max(variety**1.5, _LEAST_EMPHASIS)

    def _wanted(self, corpus: Corpus) -> list[str]:
        present = _all_names(corpus)
        if not self.fields:
            return present
        lines = (line.strip() for line in self.fields)
        # Commas are easier than lines on the command line.
        names = (name.strip() for line in lines for name in ([line] if line in present else line.split(",")))
        return list(dict.fromkeys(filter(None, names)))

    def _numeric_columns(self, corpus: Corpus) -> list[int]:
        wanted = set(self._wanted(corpus))
        return [
            at for at, name in enumerate(corpus.numbers.names if corpus.numbers else ()) if name in wanted
        ]

    def unavailable(self, corpus: Corpus) -> str | None:
        present = _all_names(corpus)
        if not present:
            return (
                "needs fields or numeric columns, and this corpus has none: give a column the role of field"
            )
        if unknown := sorted(set(self._wanted(corpus)) - set(present)):
            return f'finds no field "{unknown[0]}": choose from {listed(present)}'
        if self.products and (count := len(self._numeric_columns(corpus))) > _MOST_MULTIPLIED:
            return f"cannot multiply {count:,} numbers in pairs: list at most {_MOST_MULTIPLIED} in fields"
        return None

    def needs(self, corpus: Corpus) -> list[str]:
        return self._wanted(corpus)[:_MOST_REMEMBERED]

    def lacks(self, corpus: Corpus, needs: list[str]) -> str | None:
        present = set(_all_names(corpus))
        if absent := [name for name in needs if name not in present]:
            return (
                f"These documents lack some columns that the model was trained with ({listed(absent)}), so "
                "it may make more mistakes."
            )
        return None

    def blocks(self, source: Source) -> list[Block]:
        corpus, counter = source.corpus, FeatureCounter(self.prefix)
        fields = {
            " ".join(name.split()): corpus.fields[name]
            for name in sorted(self._wanted(corpus))
            if name in corpus.fields
        }
        for rows in slices_of(np.full(len(corpus), len(fields) + 1), 10_000):
            source.progress.update(f"Finding features: {self.name}", rows.start / len(corpus))
            names: list[str] = []
            bounds = [0]
            for row in range(rows.start, rows.stop):
                for field, cells in fields.items():
                    if cells[row]:
                        names += _field_features(field, cells[row])
                bounds.append(len(names))
            counter.add(Strings.of(names), np.array(bounds, dtype=np.int64))
        return [counter.block(), Block.of_numbers(self.prefix, *self._numbers(source))]

    def _numbers(self, source: Source) -> tuple[list[str], Matrix]:
        corpus, columns = source.corpus, self._numeric_columns(source.corpus)
        if corpus.numbers is None or not columns:
            return [], scipy_sparse().csr_matrix((len(corpus), 0))
        # In order of name, so that a file with its columns in another order gives the same products.
        given = corpus.numbers.names
        columns.sort(key=lambda at: (len(given[at]), given[at]))
        plain = [" ".join(given[at].split()) or f"column {at + 1}" for at in columns]
        table = corpus.numbers.values[:, columns].tocsr()
        table.sort_indices()
        names, tables = list(plain), [table]
        with np.errstate(over="ignore", invalid="ignore"):
            for power in range(2, self.degree + 1):
                names += [f"{name}^{power}" for name in plain]
                tables.append(table.power(power))
            if self.products and len(plain) <= _MOST_MULTIPLIED:
                names += [f"{first} × {second}" for first, second in itertools.combinations(plain, 2)]
                dense = table.toarray()
                for first in range(len(plain) - 1):
                    source.progress.check()
                    tables.append(scipy_sparse().csr_matrix(dense[:, first, None] * dense[:, first + 1 :]))
        return names, scipy_sparse().hstack(tables, format="csr")
