"""Revisions of a corpus as JSON and arrays, in which no text and no unchanged column is stored twice."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, scipy_sparse
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus, Numbers, Tags
from workbench.engine.corpus.labels.asked import AskedWith
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.corpus.marks import Span
from workbench.engine.corpus.relabelling import rules_from_json
from workbench.engine.reading.table import TypedCell
from workbench.engine.storage.message_packing import pack_messages, unpack_messages

_STRING_COLUMNS = ("texts", "ids", "tasks", "groups", "parts", "strata")
_BLOCK_CHARACTERS = 2_000_000
_BLOCK_STRINGS = 20_000


class Packer:
    """Gathers a project's arrays. Strings are numbered, and a column is the numbers of its cells."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._arrays: list[Array] = []
        self._strings: dict[str, int] = {}
        # Each object is held beside its description, so that its id is not used again.
        self._packed: dict[int, tuple[object, Any]] = {}

    def once(self, value: Any, pack: Callable[[Any], Any]) -> Any:
        """What `pack` makes of an object, however often it is met. None stays None."""
        if value is not None and id(value) not in self._packed:
            self._packed[id(value)] = (value, pack(value))
        return None if value is None else self._packed[id(value)][1]

    def array(self, array: Array | None) -> Any:
        def name(new: Array) -> str:
            self._arrays.append(new)
            return f"arrays/{len(self._arrays) - 1}"

        return self.once(array, name)

    def _integers(self, values: Iterable[int]) -> str:
        return self.array(np.fromiter(checked(values, self._progress), np.int32))

    def _column(self, cells: Iterable[str]) -> str:
        return self._integers(self._strings.setdefault(cell, len(self._strings)) for cell in cells)

    def _types(self, columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
        return {
            name: self._column([cell.saved() if isinstance(cell, TypedCell) else "" for cell in cells])
            for name, cells in columns.items()
            if TypedCell in map(type, cells)
        }

    def corpus(self, corpus: Corpus) -> dict[str, Any]:
        def by_name(columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
            return {name: self.once(cells, self._column) for name, cells in columns.items()}

        return {
            "name": corpus.name,
            "format": corpus.format,
            "token_labelling": corpus.token_labelling,
            "palette": list(corpus.earlier_palette),
            "roles": dict(corpus.roles),
            **pack_messages("assumptions", corpus.assumptions),
            **pack_messages("warnings", corpus.warnings),
            **{name: self.once(getattr(corpus, name), self._column) for name in _STRING_COLUMNS},
            "origins": self.once(corpus.origins, self._column),
            "blind": self.once(corpus.blind, self.labels),
            "asked": self.once(corpus.asked, self.labels),
            "asked_with": asdict(corpus.asked_with),
            "multi_label": corpus.multi_label,
            "order": corpus.order,
            "rules": corpus.rules,
            "codebook": corpus.codebook.to_json(),
            "labels": self.once(corpus.labels, self.labels),
            "targets": self.once(corpus.targets, self._targets),
            "tags": self.once(corpus.tags, self._tags),
            "fields": by_name(corpus.fields),
            "columns": by_name(corpus.columns),
            "types": self.once(corpus.columns, self._types),
            "numbers": self.once(corpus.numbers, self._numbers),
        }

    def labels(self, labels: Sequence[tuple[str, ...]]) -> dict[str, Any]:
        codes: dict[tuple[str, ...], int] = {}
        documents = self._integers(codes.setdefault(answers, len(codes)) for answers in labels)
        return {"answers": list(codes), "documents": documents}

    def _targets(self, targets: Sequence[Span | None]) -> str:
        return self._integers(end for span in targets for end in span or (-1, -1))

    def _tags(self, tags: Sequence[Tags]) -> dict[str, str]:
        # The tokens of a sentence share one list of tags.
        distinct = list({id(each): each for each in checked(tags, self._progress)}.values())
        code_of = {id(each): number for number, each in enumerate(distinct)}
        return {
            "documents": self._integers(code_of[id(each)] for each in tags),
            "lengths": self._integers(map(len, distinct)),
            "spans": self._integers(end for each in distinct for word in each for end in word[:2]),
            "names": self._column(word[2] for each in distinct for word in each),
        }

    def _numbers(self, numbers: Numbers) -> dict[str, str]:
        values = numbers.values.tocsr()
        arrays = {name: self.array(getattr(values, name)) for name in ("data", "indices", "indptr")}
        return {"names": self._column(numbers.names), **arrays}

    def members(self, progress: Progress) -> Iterator[tuple[str, Array]]:
        """Every array, and then the strings in blocks, each encoded only when it is wanted."""
        yield from ((f"arrays/{number}", array) for number, array in enumerate(self._arrays))
        block: list[str] = []
        blocks = characters = 0
        for number, string in enumerate(self._strings, 1):
            block.append(string)
            characters += len(string)
            if characters > _BLOCK_CHARACTERS or len(block) == _BLOCK_STRINGS or number == len(self._strings):
                progress.update("Saving the project", number / len(self._strings))
                encoded = "".join(block).encode("utf-8", "surrogatepass")
                yield f"strings/{blocks}/text", np.frombuffer(encoded, np.uint8)
                yield f"strings/{blocks}/lengths", np.fromiter(map(len, block), np.int32)
                block, blocks, characters = [], blocks + 1, 0


class Unpacker:
    """The reverse of `Packer`. Raises ValueError, LookupError or TypeError on damage."""

    def __init__(self, arrays: dict[str, Array], progress: Progress) -> None:
        self._arrays, self._progress = arrays, progress
        self._unpacked: dict[tuple[str, str], Any] = {}
        self._strings: list[str] = []
        block = 0
        while f"strings/{block}/text" in arrays:
            progress.check()
            text = arrays.pop(f"strings/{block}/text").tobytes().decode("utf-8", "surrogatepass")
            self._strings += _cut(text, self.integers(f"strings/{block}/lengths", 0, len(text) + 1))
            block += 1

    def array(self, name: str, dtype: type, shape: tuple[int, ...]) -> Array:
        """-1 in the shape is any length."""
        array = self._arrays[name]
        if array.dtype != dtype or any(
            want not in (-1, has) for want, has in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(name)
        return array

    def integers(self, name: str, low: int, stop: int) -> Array:
        array = self._arrays[name]
        if array.ndim != 1 or array.dtype.kind != "i" or ((array < low) | (array >= stop)).any():
            raise ValueError(name)
        return array

    def _once(self, saved: Any, unpack: Callable[[Any], Any]) -> Any:
        """What revisions shared before saving they share again, which lets them share their features."""
        key = (unpack.__name__, repr(saved))
        if saved is not None and key not in self._unpacked:
            self._unpacked[key] = unpack(saved)
        return self._unpacked.get(key)

    def _chosen(self, name: str, choices: Sequence[Any]) -> list[Any]:
        codes = self.integers(name, 0, len(choices)).tolist()
        return [choices[code] for code in checked(codes, self._progress)]

    def _column(self, name: str) -> list[str]:
        return self._chosen(name, self._strings)

    def _by_name(self, saved: dict[str, str]) -> dict[str, list[str]]:
        return {name: self._once(column, self._column) for name, column in saved.items()}

    def _typed(self, saved: tuple[dict[str, str], dict[str, str]]) -> dict[str, list[str]]:
        columns = self._by_name(saved[0])
        for name, types in saved[1].items():
            pairs = checked(zip(columns[name], self._column(types), strict=True), self._progress)
            columns[name] = [TypedCell.from_saved(*pair) for pair in pairs]
        return columns

    def corpus(self, saved: dict[str, Any]) -> Corpus:
        columns = {name: self._once(saved[name], self._column) for name in _STRING_COLUMNS}
        columns["origins"] = self._once(saved.get("origins"), self._column)
        columns["labels"] = self._once(saved["labels"], self.labels)
        columns["blind"] = self._once(saved.get("blind"), self.labels)
        columns["asked"] = self._once(saved.get("asked"), self.labels)
        columns["targets"] = self._once(saved["targets"], self._targets)
        columns["tags"] = self._once(saved["tags"], self._tags)
        corpus = Corpus(
            **columns,
            fields=self._once(saved["fields"], self._by_name),
            columns=self._once((saved["columns"], saved.get("types", {})), self._typed),
            numbers=self._once(saved["numbers"], self._numbers),
            roles={name: str(role) for name, role in saved["roles"].items()},
            token_labelling=bool(saved["token_labelling"]),
            earlier_palette=tuple(map(str, saved.get("palette", ()))),
            multi_label=bool(saved.get("multi_label")),
            order=tuple(map(str, saved.get("order", ()))),
            rules=rules_from_json(saved.get("rules", ())),
            codebook=Codebook.from_json(saved.get("codebook", ())),
            asked_with=AskedWith.from_json(saved["asked_with"]) if "asked_with" in saved else AskedWith(),
            name=str(saved["name"]),
            format=str(saved["format"]),
            assumptions=unpack_messages("assumptions", saved),
            warnings=unpack_messages("warnings", saved),
        )
        every = [*columns.values(), *corpus.fields.values(), *corpus.columns.values()]
        sizes = {len(cells) for cells in every if cells is not None} | {len(corpus.ids), len(corpus.labels)}
        if sizes | ({corpus.numbers.values.shape[0]} if corpus.numbers else set()) != {len(corpus)}:
            raise ValueError("the columns differ in length")
        for text, span in checked(zip(corpus.texts, corpus.targets or (), strict=False), self._progress):
            if span and not span[0] <= span[1] <= len(text):
                raise ValueError("a target lies outside its text")
        return _with_descriptions(corpus, saved["descriptions"]) if saved.get("descriptions") else corpus

    def labels(self, saved: dict[str, Any]) -> list[tuple[str, ...]]:
        return self._chosen(saved["documents"], [tuple(map(str, answers)) for answers in saved["answers"]])

    def _targets(self, name: str) -> list[Span | None]:
        starts, ends = self.integers(name, -1, 2**31).reshape(-1, 2).T.tolist()
        return [
            None if span[0] < 0 else span for span in checked(zip(starts, ends, strict=True), self._progress)
        ]

    def _tags(self, saved: dict[str, str]) -> list[Tags]:
        starts, ends = self.integers(saved["spans"], 0, 2**31).reshape(-1, 2).T.tolist()
        words = list(checked(zip(starts, ends, self._column(saved["names"]), strict=True), self._progress))
        lists = _cut(words, self.integers(saved["lengths"], 0, len(words) + 1))
        return self._chosen(saved["documents"], [tuple(each) for each in lists])

    def _numbers(self, saved: dict[str, str]) -> Numbers:
        names = tuple(self._column(saved["names"]))
        data = self.array(saved["data"], np.float64, (-1,))
        indices, starts = self.integers(saved["indices"], 0, len(names)), self._arrays[saved["indptr"]]
        values = scipy_sparse().csr_matrix((data, indices, starts), shape=(len(starts) - 1, len(names)))
        values.check_format(full_check=True)
        return Numbers(names, values)


def _with_descriptions(corpus: Corpus, saved: dict[str, str]) -> Corpus:
    """From format 2. A description whose class had lost its labels must not bring that class back."""
    kept = (Definition(name, str(text)) for name, text in saved.items() if name in corpus.class_counts)
    return replace(corpus, codebook=Codebook(tuple(kept)))


def _cut(whole: Any, lengths: Array) -> list[Any]:
    bounds = [0, *np.cumsum(lengths, dtype=np.int64).tolist()]
    if bounds[-1] != len(whole):
        raise ValueError("the lengths do not add up")
    return [whole[start:end] for start, end in pairwise(bounds)]
