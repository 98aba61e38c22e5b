"""CoNLL columns and CoNLL-U: a token on each line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from operator import add

from workbench.engine.corpus.corpus import Corpus, Tags
from workbench.engine.corpus.marks import Span
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.source import SourceFile

_UD_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio")
_COMMENT = re.compile(r"# ?[\w.]+( \w+)? ?=|# new(doc|par)|-DOCSTART-")


def _cells(line: str) -> list[str]:
    bare = line.rstrip("\r\n\t ")
    cells = bare.split("\t" if "\t" in bare else " ")
    return [*filter(None, cells)] or [""] if "" in cells and "\t" not in bare else cells


def _token_rows(source: SourceFile) -> list[list[str]]:
    return [_cells(line) for line in source.filled_sample if not _COMMENT.match(line)]


def _is_ud(source: SourceFile) -> bool:
    rows = [row for row in _token_rows(source) if not row[0].startswith("#")]
    sound = sum(len(row) == 10 and bool(re.fullmatch(r"\d+([-.]\d+)?", row[0])) for row in rows)
    restarts = (
        source.suffix in _SUFFIXES or sum(row[0] == "1" for row in rows) > 1 or source.sample[0][:1] == "#"
    )
    return sound > 0.9 * len(rows) and restarts and "" in source.sample


def _recognises(source: SourceFile) -> bool:
    if source.suffix in _SUFFIXES or _is_ud(source):
        return True
    rows = _token_rows(source)
    if not rows or source.suffix == ".csv":
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if (
        not 2 <= width <= 6
        or count < min(0.95 * len(rows), max(len(rows) - 1, 3))
        or sum(" " in "".join(row) for row in rows) > 0.02 * len(rows)
    ):
        return False
    if all(re.fullmatch(r"O|[BIESLU]-\S+", row[-1]) for row in rows if len(row) == width):
        return True
    blocks = re.split(r"\n\n+", "\n".join(line.strip() for line in source.sample).strip())
    # In a sentence the tags vary, and between sentences they recur.
    varied = sum(len({line.split()[-1] for line in block.split("\n")}) > 1 for block in blocks)
    tags = {row[-1] for row in rows}
    tagged = len(tags) <= 0.75 * len(rows) and any(cell.isalpha() for row in rows for cell in row[:-1])
    return (
        len(blocks) > 1
        and 2 * varied > len(blocks)
        and len(rows) <= 80 * len(blocks)
        and tagged
        and (source.session.labelled or len(rows) > 30)
    )


def _sentences(source: SourceFile, ud: bool, width: int) -> Iterator[list[list[str]]]:
    sentence: list[list[str]] = []
    for number, line in enumerate(source.lines(), 1):
        cells = _cells(line)
        if cells == [""]:
            if sentence:
                yield sentence
            sentence = []
        elif line[0] in "#-" and (
            _COMMENT.match(line) or (line[0] == "#" and (ud or (len(cells) != width and not sentence)))
        ):
            continue
        elif len(cells) != width:
            source.session.skip_row(source.name, f"line {number}", f"not {width} columns")
        elif not ud or cells[0].isdecimal():
            sentence.append(cells)
    if sentence:
        yield sentence


def _column(source: SourceFile, role: str, names: tuple[str, ...], usual: int) -> int:
    wanted = getattr(source.session.options, f"{role}_column")
    if wanted is None:
        return usual
    numbers = [str(number) for number in range(1, len(names) + 1)]
    for choices in (list(names), numbers):
        if str(wanted).lower() in choices:
            return choices.index(str(wanted).lower())
    raise Ambiguous(
        f'{source.name} has no column "{wanted}". Give --{role}-column one of {", ".join(names)}.'
    )


def _read(source: SourceFile) -> Corpus:
    ud, rows = _is_ud(source), _token_rows(source)
    width = 10 if ud else Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    names = _UD_COLUMNS if ud else tuple(str(number) for number in range(1, width + 1))
    numbered = ud or (width > 2 and all(row[0].isdecimal() for row in rows if len(row) == width))
    word = _column(source, "text", names, int(numbered))
    label = _column(source, "label", names, 3 if ud else width - 1)
    # CoNLL-2003's second column is a part of speech. A tag must never give the label away.
    tag = 1 if not numbered and width > 2 and label > 1 and word == 0 else None
    source.session.assume(f"Each token is a document, and its label is in column {names[label]}.")
    texts: list[str] = []
    labels, ids, groups = list[tuple[str, ...]](), list[str](), list[str]()
    answer = cache(lambda cell: () if label == word or (ud and cell == "_") else (cell,))
    targets: list[Span | None] = []
    tags: list[Tags] = []
    for number, sentence in enumerate(_sentences(source, ud, width), 1):
        columns = list(zip(*sentence, strict=True))
        starts = list(accumulate([len(each) + 1 for each in columns[word][:-1]], initial=0))
        ends = list(map(add, starts, map(len, columns[word])))
        targets += zip(starts, ends, strict=True)
        labels += map(answer, columns[label])
        ids += [f"{number}.{position}" for position in range(1, len(sentence) + 1)]
        texts += [" ".join(columns[word])] * len(sentence)
        groups += [str(number)] * len(sentence)
        tags += [list(zip(starts, ends, columns[tag], strict=True))] * len(sentence) if tag else ()
    return Corpus(
        texts, labels, ids, targets, groups=groups, tags=tags if tag else None, token_labelling=True
    )


CONLL = Reader("conll", "CoNLL or CoNLL-U", _recognises, _read)
