"""A calculation as steps, each a formula and a table, and its two written forms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.engine.base.number_format import significant
from workbench.engine.writing.markup import aligned_table, latex, latex_table


class Worked(NamedTuple):
    """A cell that shows how its value came about."""

    text: str
    value: float


SumCell = str | float | Worked


def figure(value: float) -> str:
    return significant(value, 5)


def worked(how: str, value: float) -> Worked:
    return Worked(f"{how} = {figure(value)}", float(value))


def times(first: float, second: float) -> Worked:
    """A weight may be infinite, and then counts for nothing where its feature is 0."""
    return worked(f"{figure(first)} × {figure(second)}", first * second if first and second else 0.0)


def exponential(log: float) -> Worked:
    """Written from its logarithm, since a product of many probabilities is too small for a float."""
    if not math.isfinite(log) or abs(log) < 700:
        return Worked(figure(math.exp(log)), math.exp(log))
    power, rest = divmod(log / math.log(10), 1)
    return Worked(f"{10**rest:.4f}e{power:+.0f}", 0.0 if log < 0 else math.inf)


def written(entry: SumCell) -> str:
    return entry if isinstance(entry, str) else entry.text if isinstance(entry, Worked) else figure(entry)


@dataclass(frozen=True)
class SumStep:
    title: str
    # In plain text and in LaTeX. Neither ever holds a user's words.
    formula: tuple[str, str]
    header: Sequence[str]
    rows: Sequence[Sequence[SumCell]]
    note: str = ""

    @property
    def cells(self) -> list[list[str]]:
        return [list(map(written, row)) for row in self.rows]


@dataclass(frozen=True)
class Sum:
    title: str
    steps: Sequence[SumStep]
    # Whether it depends on which class is taken for the true one.
    uses_truth: bool = False

    def as_text(self) -> str:
        def lines(number: int, step: SumStep) -> Iterator[str]:
            yield f"{number}. {step.title}\n{step.formula[0]}\n\n"
            yield from aligned_table(step.header, step.cells)
            yield f"{' '.join(step.note.split())}\n" * bool(step.note)

        return "\n".join("".join(lines(*each)) for each in enumerate(self.steps, 1))

    def as_latex(self) -> str:
        def lines(step: SumStep) -> Iterator[str]:
            yield f"\\paragraph{{{latex(step.title)}}}\n\\[ {step.formula[1]} \\]\n"
            yield from latex_table(step.header, step.cells)
            yield f"\n{latex(step.note)}\n" * bool(step.note)

        return "\n".join("".join(lines(step)) for step in self.steps)
