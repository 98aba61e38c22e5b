"""Random corpora, written in each format by other code, read back equal."""

import csv
import gzip
import html
import io
import json
import mailbox
import random
from email.message import EmailMessage

import numpy as np
import openpyxl
import pytest
import xlwt
from odf import opendocument, table, teletype, text
from sklearn.datasets import dump_svmlight_file

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.read import read_corpus, stream_corpus
from workbench.engine.workflows.corpus_export import export_corpus

SEEDS = range(8)
PLAIN = ["tea", "cake", "Köln", "naïve", "你好", "привет", "🙂", "it's", "3.5", "NA", "null"]
WORDS = [*PLAIN, "a,b", "x;y", "p|q", "50%", "#1", "<b>", "&", "back\\slash", "{x}", "=1+1", "--", "@me"]
QUOTES = ['"', '"hi"', "'", "'tis", '""']
LABELS = ["pos", "neg", "NA", "None", "é", "0", "1", "10", "-1", "spam", "垃圾", "a_b"]


def random_rows(seed, extra=()):
    rng = random.Random(seed)
    labels, words = rng.sample(LABELS, rng.randint(2, 5)), [*WORDS, *extra]
    return [
        (
            " ".join([*rng.choices(words, k=rng.randint(2, 9)), "end", *rng.choices(WORDS, k=1)]),
            labels[row % len(labels)],
        )
        for row in range(rng.randint(15, 60))
    ]


def delimited(rows, rng, folder):
    content = io.StringIO()
    writer = csv.writer(
        content,
        delimiter=rng.choice(",;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    step = rng.choice([1, -1])
    writer.writerows(row[::step] for row in [("text", "label")] * rng.randint(0, 1) + rows)
    return "a.csv", content.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def bare_tabs(rows, rng, folder):
    return "a", "".join(f"{label}\t{words}\n" for words, label in rows)


def json_list(rows, rng, folder):
    records = [{"text": words, "label": label} for words, label in rows]
    return "a.json", json.dumps(records, indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)


def json_lines(rows, rng, folder):
    return "a.jsonl.gz", gzip.compress(
        "\n".join(json.dumps({"label": y, "text": x}) for x, y in rows).encode()
    )


def xlsx(rows, rng, folder):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for line, row in enumerate([("text", "label"), *rows], 1):
        for column, cell in enumerate(row, 1):
            book.active.cell(line, column, cell).data_type = "s"
    book.save(content)
    return "a.xlsx", content.getvalue()


def xls(rows, rng, folder):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for line, row in enumerate([("text", "label"), *rows]):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell)
    book.save(content)
    return "a.xls", content.getvalue()


def ods(rows, rng, folder):
    book, sheet, content = opendocument.OpenDocumentSpreadsheet(), table.Table(name="data"), io.BytesIO()
    for row in [("text", "label"), *rows]:
        sheet.addElement(line := table.TableRow())
        for words in row:
            line.addElement(cell := table.TableCell(valuetype="string"))
            for paragraph in words.split("\n"):
                cell.addElement(element := text.P())
                teletype.addTextToElement(element, paragraph)
    book.spreadsheet.addElement(sheet)
    book.write(content)
    return "a.ods", content.getvalue()


def fasttext(rows, rng, folder):
    return "a.txt", "".join(f"__label__{label} {words}\n" for words, label in rows)


def label_lines(rows, rng, folder):
    return "a.txt", "".join(f"{label} {words}\n" for words, label in rows)


def arff(rows, rng, folder):
    def quoted(cell):
        return "'" + cell.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"

    classes = ",".join(map(quoted, {label for _, label in rows}))
    pattern = rng.choice(["{},{}\n", "{{0 {}, 1 {}}}\n"])
    body = "".join(pattern.format(*map(quoted, row)) for row in rows)
    return "a.arff", f"@relation r\n@attribute words string\n@attribute kind {{{classes}}}\n@data\n{body}"


def orange(rows, rng, folder):
    content = io.StringIO()
    csv.writer(content, delimiter="\t").writerows(
        [("words", "kind"), ("string", "d"), ("meta", "class"), *rows]
    )
    return "a.tab", content.getvalue()


def class_folders(rows, rng, folder):
    for number, (words, label) in enumerate(rows):
        (folder / label).mkdir(exist_ok=True)
        (folder / label / f"{number}.txt").write_bytes(words.encode())


def class_files(rows, rng, folder):
    for words, label in rows:
        with (folder / f"class_{label}.txt").open("ab") as file:
            file.write(f"{words}\n".encode())


def mboxes(rows, rng, folder):
    for words, label in rows:
        message = EmailMessage()
        message["From"], message["To"] = "a@example.org", "b@example.org"
        message.set_content(words, cte=rng.choice(["base64", "quoted-printable", "8bit"]))
        box = mailbox.mbox(folder / f"{label}.mbox")
        box.add(message)
        box.close()


BREAKS = [*QUOTES, "two\nlines", "a\ttab"]
WRITERS = {
    delimited: BREAKS, bare_tabs: QUOTES, json_list: BREAKS, json_lines: BREAKS, xlsx: BREAKS, xls: BREAKS,
    ods: BREAKS[:-1], fasttext: QUOTES, label_lines: QUOTES, arff: BREAKS, orange: BREAKS,
    class_folders: BREAKS, class_files: QUOTES, mboxes: BREAKS,
}  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("writer", WRITERS)
def test_texts_and_labels(writer, seed, write, tmp_path):
    rows = random_rows(seed, WRITERS[writer])
    file = writer(rows, random.Random(seed), tmp_path)
    corpus = read_corpus([write(*file) if file else tmp_path])
    found = [(words, *answers) for words, answers in zip(corpus.texts, corpus.labels, strict=True)]
    assert (found == rows) if file else (sorted(found) == sorted(rows))


@pytest.mark.parametrize("seed", SEEDS)
def test_senseval(seed, read):
    rows = random_rows(seed, QUOTES)
    content = "".join(
        f'<instance id="{number}"><answer senseid="{label}"/><context>\n'
        f"{html.escape(words).replace(' end ', ' <head>end</head> ')}\n</context></instance>\n"
        for number, (words, label) in enumerate(rows)
    )
    corpus = read("a.xml", content)
    assert (corpus.texts, corpus.labels) == ([words for words, _ in rows], [(label,) for _, label in rows])
    assert {words[slice(*span)] for words, span in zip(corpus.texts, corpus.targets, strict=True)} == {"end"}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pattern", ["{1}\t{2}\n", "{1} {2}\n", "{0}\t{1}\t_\t{2}\t_\t_\t0\tdep\t_\t_\n"])
def test_conll(seed, pattern, read):
    rng = random.Random(seed)
    sentences = [
        [(word, rng.choice(["O", "B-x", "I-x"])) for word in row[0].split()]
        for row in random_rows(seed, QUOTES)
    ]
    corpus = read(
        "a.txt",
        "\n".join("".join(pattern.format(n, *token) for n, token in enumerate(one, 1)) for one in sentences),
    )
    found = [
        (corpus.texts[row][slice(*corpus.targets[row])], *corpus.labels[row]) for row in range(len(corpus))
    ]
    assert found == [token for sentence in sentences for token in sentence]
    assert len(set(corpus.groups)) == len(sentences)


@pytest.mark.parametrize("seed", SEEDS)
def test_svmlight(seed, read):
    rng = np.random.default_rng(seed)
    values, y = rng.normal(size=(30, 6)) * (rng.random((30, 6)) < 0.6), rng.integers(-1, 3, 30)
    dump_svmlight_file(values, y, content := io.BytesIO(), zero_based=bool(seed % 2))
    corpus = read("a", content.getvalue())
    assert corpus.labels == [(str(label),) for label in y]
    np.testing.assert_allclose(corpus.numbers.values.toarray(), values)


def assert_same(found, corpus):
    for name in ("texts", "labels", "ids", "targets", "tasks", "groups", "parts", "fields", "kind"):
        assert getattr(found, name) == getattr(corpus, name), name
    if corpus.numbers:
        assert found.numbers.names == corpus.numbers.names
        np.testing.assert_allclose(found.numbers.values.toarray(), corpus.numbers.values.toarray())


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
def test_an_exported_corpus_reads_back_equal(suffix, read, tmp_path):
    senses = (
        '<lexelt item="a.n"><instance id="1"><answer senseid="x"/><answer senseid="y"/><context>'
        'an <head>a</head></context></instance></lexelt><lexelt item="go.v"><instance id="2">'
        '<answer senseid="x"/><context>we <head>went</head></context></instance></lexelt>'
    )
    corpora = [
        *(
            Corpus.from_texts(*zip(*random_rows(seed, BREAKS), ("", "pos"), ("no label", None), strict=True))
            for seed in range(3)
        ),
        *(read_corpus([f"sample:{name}"]) for name in ("spam", "plant", "word-order", "names")),
        read("a.xml", senses),
        read("a.csv", "w,h,kind,split\n1.5,,a,train\n-2,1e-9,b,test\n3,4,a,dev\n"),
    ]
    for corpus in corpora:
        # The last example was read from this file, so the writer would keep it.
        (tmp_path / f"out{suffix}").unlink(missing_ok=True)
        export_corpus(corpus, tmp_path / f"out{suffix}")
        assert_same(read_corpus([tmp_path / f"out{suffix}"]), corpus)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_batches_add_up_to_the_whole(seed, name, write):
    rows = random_rows(seed, BREAKS)
    lines = "\n".join(
        json.dumps(dict([("text", x), ("label", y)][:: 1 if n < 14 else -1])) for n, (x, y) in enumerate(rows)
    )
    path = write(
        name,
        {"a.csv": delimited(rows, random.Random(seed), None)[1], "a.jsonl": lines}.get(
            name, json.dumps(rows)
        ),
    )
    whole, batches = read_corpus([path], labelled=False), list(stream_corpus(path, batch=14))
    assert (len(batches) > 1) == (name != "a.json")
    assert (
        [words for batch in batches for words in batch.texts] == whole.texts == [words for words, _ in rows]
    )
    assert [one for batch in batches for one in batch.ids] == whole.ids
    assert {tuple(batch.columns) for batch in batches} == {tuple(whole.columns)}
