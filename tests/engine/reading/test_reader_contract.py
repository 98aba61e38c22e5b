"""What every registered reader must do. A new reader adds its example here."""

import io
import json
import random
from typing import NamedTuple

import openpyxl
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.reading.formats import READERS
from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import SourceFile

DISHES = ["soup", "bread", "rice", "fish", "cake", "stew"]
TEXTS = [f"{how} {dish} came today" for dish in DISHES for how in ("the warm", "a cold")]
LABELS = ["good", "bad"] * len(DISHES)
ROWS = list(zip(TEXTS, LABELS, strict=True))


class Example(NamedTuple):
    file: str
    content: str | bytes
    texts: list[str] = TEXTS
    labels: list[str] = LABELS
    # The format of the reader that takes the file, when that is another.
    recognised_as: str = ""

    @property
    def data(self):
        return self.content.encode() if isinstance(self.content, str) else self.content


def each(pattern):
    return "".join(pattern.format(text=text, label=label, n=n) for n, (text, label) in enumerate(ROWS))


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "label"), *ROWS]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def parquet():
    saved = io.BytesIO()
    columns = {"text": TEXTS, "label": LABELS}
    write_parquet(
        Table.from_pydict({name: Array(cells, DataType.string()) for name, cells in columns.items()}), saved
    )
    return saved.getvalue()


SENTENCE = '<sentence id="s{n}"><wf>{text}</wf><instance id="s{n}.t0" lemma="hot">hot</instance></sentence>\n'
MBOX = "From a@example.org Mon Jan  1 00:00:00 2001\nFrom: a@example.org\nSubject: {label}\n\n{text}\n\n"
INSTANCE = '<instance id="dish.{n}"><answer senseid="{label}"/><context>{text} <head>hot</head></context></instance>\n'  # noqa: E501
EXAMPLES = {
    "spreadsheet": Example("meals.xlsx", workbook()),
    "mail": Example("meals.mbox", each(MBOX), [f"{label} {text}" for text, label in ROWS], []),
    "jsonl": Example("meals.jsonl", each('{{"text": "{text}", "label": "{label}"}}\n')),
    "json": Example("meals.json", json.dumps([{"text": t, "label": c} for t, c in ROWS], indent=1)),
    "arff": Example(
        "meals.arff",
        "@relation meals\n@attribute text string\n@attribute class {good,bad}\n@data\n"
        + each("'{text}',{label}\n"),
    ),
    "senseval": Example(
        "meals.xml",
        f'<corpus><lexelt item="dish">\n{each(INSTANCE)}</lexelt></corpus>\n',
        [f"{text} hot" for text in TEXTS],
    ),
    "parquet": Example("meals.parquet", parquet()),
    "all-words": Example(
        "meals.xml", f"<corpus>\n{each(SENTENCE)}</corpus>\n", [f"{text} hot" for text in TEXTS], []
    ),
    "ris": Example(
        "meals.ris", each('TY  - JOUR\nTI  - {text}\nN1  - RAYYAN-INCLUSION: {{"a"=>"{label}"}}\nER  - \n\n')
    ),
    "rasa": Example("meals.yml", "nlu:\n" + each("- intent: {label}\n  examples: |\n    - {text}\n")),
    "orange": Example("meals.tab", "text\tlabel\nstring\td\nmeta\tclass\n" + each("{text}\t{label}\n")),
    "chat": Example("meals.txt", each("06/03/24, 10:{n:02} - Ann: {text}\n"), labels=[]),
    "fasttext": Example("meals.txt", each("__label__{label} {text}\n")),
    "svmlight": Example("meals.dat", "1 1:0.5 3:2\n-1 2:1.5\n" * 6, [""] * 12, ["1", "-1"] * 6),
    "conll": Example("meals.conll", "Ann B-PER\neats O\n\n" * 6, ["Ann eats"] * 12, ["B-PER", "O"] * 6),
    "word-tag": Example(
        "meals.txt",
        "".join(f"{dish}/N cooks/V\n" for dish in DISHES),
        [f"{dish} cooks" for dish in DISHES for _ in "NV"],
        ["N", "V"] * len(DISHES),
    ),
    "csv": Example("meals.csv", "text,label\n" + each("{text},{label}\n")),
    "tsv": Example("meals.tsv", "text\tlabel\n" + each("{text}\t{label}\n"), recognised_as="csv"),
    "label-lines": Example("meals.txt", each("{label} {text}\n")),
    "lines": Example("meals.txt", each("{text}\n"), labels=[]),
}
# Readers of loose formats would take these too, so they must stand after them in the registry.
ALSO_RECOGNISES = {
    "json": {"jsonl"},
    "csv": {"tsv", "orange", "jsonl", "arff", "chat"},
    "label-lines": {"fasttext", "svmlight", "conll", "arff", "senseval", "ris", "chat", "word-tag"},
    "lines": set(EXAMPLES),
}
every_reader = pytest.mark.parametrize("name", READERS.names())


def recognisers(example):
    for reader in READERS:
        try:
            if reader.recognises(SourceFile.of_bytes((example.file,), example.data, Session())):
                yield reader.name
        except WorkbenchError:  # A reader of text, shown bytes that are none.
            continue


def test_every_reader_has_an_example():
    assert sorted(EXAMPLES) == sorted(READERS.names())


@every_reader
def test_a_reader_recognises_its_example_and_no_other_claims_it(name):
    first, *others = recognisers(EXAMPLES[name])
    assert first == (EXAMPLES[name].recognised_as or name)
    assert [other for other in others if name not in ALSO_RECOGNISES.get(other, ())] == []


@every_reader
@pytest.mark.parametrize("named", [False, True])
def test_a_reader_reads_its_example(read, name, named):
    example = EXAMPLES[name]
    corpus = read(example.file, example.data, labelled=bool(example.labels), format=name if named else None)
    assert corpus.format == name
    assert [" ".join(text.split()) for text in corpus.texts] == example.texts
    assert [label for answers in corpus.labels for label in answers] == example.labels
    assert len(set(corpus.ids)) == len(corpus) and not corpus.warnings


@every_reader
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("content", [b"", b" \n\n", random.Random(0).randbytes(3000)], ids=len)
def test_empty_files_and_junk_are_refused_by_name(read, name, named, content):
    with pytest.raises(WorkbenchError, match=EXAMPLES[name].file):
        read(EXAMPLES[name].file, content, format=name if named else None)


@every_reader
def test_a_file_cut_short_is_refused_by_name_or_gives_the_documents_before_the_cut(read, name):
    """A file of lines that is cut between two of them is a sound file."""
    example = EXAMPLES[name]
    for end in range(1, len(example.data), len(example.data) // 40):
        try:
            corpus = read(example.file, example.data[:end], format=name)
        except WorkbenchError as error:
            assert example.file in str(error)
        else:
            assert name not in ("json", "spreadsheet"), end
            whole = [" ".join(text.split()) for text in corpus.texts[:-1]]
            assert whole == example.texts[: len(whole)], end


@every_reader
def test_a_reader_can_be_cancelled(write, name):
    example, progress = EXAMPLES[name], Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        read_corpus([write(example.file, example.data)], ReadOptions(format=name), progress)
    # Once the encoding is known, only the reader's own work is left to notice.
    long = example.data if name == "spreadsheet" else example.data * 400
    source = SourceFile.of_bytes((example.file,), long, Session(ReadOptions(encoding="utf-8"), progress))
    with pytest.raises(Cancelled):
        READERS[name].read(source)
