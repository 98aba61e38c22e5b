"""The base of templates written in plain Python: one document in, named features out."""

import inspect
import traceback
from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, dataclass
from functools import cached_property
from numbers import Real
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.engine.base.chunks import GrowableArray, running_total
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import checked
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block, FeatureCounter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import CHUNK, Source
from workbench.engine.features.text.strings import Strings, Vocabulary


class Feature(NamedTuple):
    """A feature's name, with the characters to highlight when it is evidence.

    Attributes:
        name: The feature's name. Workbench puts the template's name before it.
        span: (start, end) in the document's text, as in a slice.

    >>> feature = workbench.Feature("shouting", (4, 8))
    >>> "win CASH now"[slice(*feature.span)]
    'CASH'
    """

    name: str
    span: Span


# A name is counted each time that it is given. A name with a number is a measurement, which is standardised.
Found = str | Feature | tuple[str, float]


class Gathered(NamedTuple):
    """What a template found in some documents."""

    # The names that are counted, and where each document's begin and the last one's end.
    names: list[str]
    bounds: list[int]
    numbers: list[dict[str, float]]
    # For a lone document, each `Feature`'s name, start and end.
    spans: list[tuple[Any, ...]]


class TemplateFailed(WorkbenchError):
    # The id of the document that it failed on. Its text may be sealed, so the message does not quote it.
    document = ""


def line_of(error: BaseException, path: str) -> str:
    """Where in a user's file an error arose, as in "line 7 of mine.py"."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    if isinstance(error, SyntaxError) and error.filename == path:
        lines.append(error.lineno)
    return f"line {lines[-1]} of {Path(path).name}" if lines and lines[-1] else Path(path).name


class Document:
    """One document, as a template sees it. It has no label."""

    def __init__(self, source: Source, row: int) -> None:
        self.source, self.row = source, row

    @cached_property
    def _id(self) -> str:
        return self.source.corpus.ids[self.row]

    @cached_property
    def text(self) -> str:
        return self.source.corpus.texts[self.row]

    @cached_property
    def target(self) -> Span | None:
        """The characters of the target word, as (start, end)."""
        return self.source.corpus.target(self.row)

    @cached_property
    def words(self) -> list[str]:
        """The tokens, punctuation included, in the recipe's case and stemming."""
        tokens, forms = self.source.tokens, self.source.words()
        types = tokens.ids[tokens.starts[self.row] : tokens.ends[self.row]]
        return forms.vocabulary.strings[forms.ids[types]].tolist()

    @cached_property
    def spans(self) -> list[Span]:
        """The characters of each of `words`."""
        return self.source.token_spans(self.row)

    @cached_property
    def target_index(self) -> int | None:
        """The place in `words` of the target, or of its first word."""
        if self.target is None:
            return None
        return next((at for at, (start, _) in enumerate(self.spans) if start >= self.target[0]), None)

    @cached_property
    def tags(self) -> list[str] | None:
        """The corpus's own tag for each of `words`, or "" for a word that has none."""
        corpus = self.source.corpus
        if corpus.tags is None or not (tagged := corpus.tags[self.row]):
            return None
        places = (bisect_right(tagged, start, key=itemgetter(1)) for start, _ in self.spans)
        return [
            tagged[at][2] if at < len(tagged) and tagged[at][0] < end else ""
            for at, (_, end) in zip(places, self.spans, strict=True)
        ]

    @cached_property
    def fields(self) -> dict[str, str]:
        return {name: cells[self.row] for name, cells in self.source.corpus.fields.items()}


@dataclass(frozen=True)
class DocumentTemplate(Template):
    """The base class for a template of your own, which turns one document into features.

    Give your subclass a `name` and a `features` method. Fields made with `option` become its options.

    >>> class LastWord(workbench.DocumentTemplate):
    ...     name = "last-word"
    ...     def features(self, document):
    ...         return document.words[-1:]
    >>> corpus = workbench.Corpus.from_texts(["Tea?", "Milk?", "Tea!", "Milk!"], list("QQAA"))
    >>> workbench.train(corpus, "naive-bayes", [LastWord()]).predict(["Sugar?"])
    ['Q']
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(isinstance(value, Field) for value in vars(type(self)).values()):
            raise WorkbenchError(
                f"{type(self).__name__} has options, so it needs @workbench.register_template above it."
            )

    @abstractmethod
    def features(self, document: Document) -> Iterable[Found] | Mapping[str, float]:
        """One document's features: names without their prefix, `Feature`s, or (name, number) pairs.

        A name is counted each time that it is given. A number is treated as a measurement:
        Workbench subtracts its mean over the training documents, and divides by its standard deviation.

        Args:
            document: Has `text`, `words`, their `spans` and `tags`, the `target` span, its `target_index`
                among the words, and `fields`, but no label.

        >>> class Shouting(workbench.DocumentTemplate):
        ...     name = "shouting"
        ...     def features(self, document):
        ...         yield "capitals", sum(map(str.isupper, document.text))
        >>> corpus = workbench.Corpus.from_texts(["WIN", "CASH", "tea", "milk"], [1, 1, 0, 0])
        >>> workbench.train(corpus, "maxent", [Shouting()]).predict(["FREE", "lunch"])
        ['1', '0']
        """

    def _found(self, document: Document) -> list[Found]:
        try:
            given = self.features(document) or ()
            return (
                [given]
                if isinstance(given, str)
                else list(given.items() if isinstance(given, Mapping) else given)
            )
        except (Cancelled, WorkbenchError, MemoryError):
            raise
        except (Exception, SystemExit) as error:  # A user's code: say where it failed, with no traceback.
            path = self.file.path if self.file else inspect.unwrap(self.features).__code__.co_filename
            failure = TemplateFailed(
                f"The template {self.name} failed on document {document._id}: {type(error).__name__}: "
                f"{error} ({line_of(error, path)}). Correct the template, or switch it off."
            )
            failure.document = document._id
            raise failure from error

    def _gather(self, documents: Iterable[Document], with_spans: bool) -> Gathered:
        """Run the user's code on some documents, in this process."""
        gathered = Gathered([], [0], [], [])
        for document in documents:
            gathered.numbers.append({})
            for found in self._found(document):
                if isinstance(found, str):
                    gathered.names.append(_on_one_line(found))
                elif isinstance(found, Feature):
                    gathered.names.append(name := _on_one_line(str(found.name)))
                    gathered.spans.extend([(name, *map(int, found.span))] if with_spans else ())
                else:
                    gathered.numbers[-1].update([self._measurement(found)])
            gathered.bounds.append(len(gathered.names))
        return gathered

    def _gathered(self, source: Source, rows: range) -> Gathered:
        """A template from a file replaces this, to have it done in another process."""
        return self._gather(
            (Document(source, row) for row in checked(rows, source.progress, 1)), len(rows) == 1
        )

    def blocks(self, source: Source) -> list[Block]:
        counter, measures = FeatureCounter(self.prefix), _Measures()
        for rows in source.chunks(f"Finding features: {self.name}", CHUNK // 4):
            found = self._gathered(source, range(rows.start, rows.stop))
            counter.add(Strings.of(found.names), np.array(found.bounds, dtype=np.int64))
            measures.add(found.numbers)
        return [counter.block(), measures.block(self.prefix)]

    def _measurement(self, found: object) -> tuple[str, float]:
        if (
            isinstance(found, tuple)
            and len(found) == 2
            and _on_one_line(str(found[0]))
            and isinstance(found[1], Real | np.bool_)
        ):
            return _on_one_line(str(found[0])), float(found[1])
        raise WorkbenchError(
            f"The template {self.name} gave {found!r:.60}. Give a name, or a name and a number."
        )

    def mentions(self, source: Source) -> Iterator[tuple[str, Span]]:
        for name, start, end in self._gathered(source, range(1)).spans:
            yield f"{self.prefix}:{name}", (start, end)


def _on_one_line(name: str) -> str:
    return name if name.isprintable() else " ".join(name.split())


class _Measures:
    """Gathers each document's numbers into a block."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._sizes, self._ids, self._values = (
            GrowableArray(np.int64),
            GrowableArray(np.int32),
            GrowableArray(np.float64),
        )

    def add(self, documents: list[dict[str, float]]) -> None:
        self._sizes.extend([len(numbers) for numbers in documents])
        self._ids.extend(
            self._vocabulary.add(Strings.of([name for numbers in documents for name in numbers]))
        )
        self._values.extend([value for numbers in documents for value in numbers.values()])

    def block(self, kind: str) -> Block:
        bounds = running_total(self._sizes.finish())
        return Block(kind, "numbers", self._vocabulary, bounds, self._ids.finish(), self._values.finish())
