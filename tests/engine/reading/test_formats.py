"""Each format's own quirks."""

import base64
import datetime
import json
import math

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.reading.read import Ambiguous, ReadOptions, preview, read_corpus

ROWS = [{"text": "warm soup today", "label": "good"}, {"text": "cold soup again", "label": "bad"}]
TEXTS = [row["text"] for row in ROWS]
TABLE = [["text", "label"], *(list(row.values()) for row in ROWS)]


def targets(corpus):
    return [text[slice(*span)] for text, span in zip(corpus.texts, corpus.targets, strict=True)]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "shape",
    [
        ROWS,
        TABLE,
        TABLE[1:],
        {"data": ROWS},
        {"version": 2, "labels": ["good", "bad"], "examples": ROWS},
        {"result": {"count": 2, "items": ROWS}},
        {"train": ROWS[:1], "test": ROWS[1:]},
        {"text": TEXTS, "label": ["good", "bad"]},
        {"text": dict(enumerate(TEXTS)), "label": {0: "good", 1: "bad"}},
        {"a1": ROWS[0], "a2": ROWS[1]},
        {"columns": TABLE[0], "index": [0, 1], "data": TABLE[1:]},
        {"schema": {"fields": [{"name": "text"}]}, "data": ROWS},
        {"good": TEXTS[:1], "bad": TEXTS[1:]},
        [{"doc": {"text": row["text"]}, "meta": {"label": row["label"]}} for row in ROWS],
        [ROWS[0], {"Text": TEXTS[1], "Label": "bad"}],
        {"intents": [{"tag": row["label"], "patterns": [row["text"]], "replies": ["hi"]} for row in ROWS]},
        [ROWS[0], {"text": TEXTS[1], "label": {"choices": ["bad"]}}],
        [{"tokens": row["text"].split(), "label": row["label"]} for row in ROWS],
        [{"id": 1, "data": row["text"], "label": [row["label"]]} for row in ROWS],
        [{"text": row["text"], "cats": {"good": 0.0, "bad": 0.0, row["label"]: 1.0}} for row in ROWS],
        [{"text": row["text"], "annotations": [{"label": row["label"], "user": 1}]} for row in ROWS],
        [row | {"_task_hash": 1, "answer": answer} for answer in ("accept", "reject") for row in ROWS],
    ],
)
def test_json_in_any_usual_shape(read, shape, indent):
    corpus = read("a.json", json.dumps(shape, indent=indent))
    assert (corpus.texts, corpus.labels) == (TEXTS, [("good",), ("bad",)])


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, ROWS)),
        "".join(json.dumps(row, indent=1) for row in ROWS),
        "[\n" + ",\n".join(map(json.dumps, ROWS)) + ",\n]",
        "[" + ",\n".join(map(json.dumps, ROWS)) + "]",
        '{"data": [\n' + ",\n".join(map(json.dumps, ROWS)) + "\n]}",
    ],
)
def test_json_is_told_by_its_content(read, name, content):
    corpus = read(name, content)
    assert (corpus.texts, corpus.warnings) == (TEXTS, ())


def test_broken_json_is_named_by_line(read):
    assert (
        "line 2"
        in read("a.jsonl", f'{json.dumps(ROWS[0])}\n{{"text": "cut\n{json.dumps(ROWS[1])}').warnings[0]
    )
    with pytest.raises(WorkbenchError, match=r"a\.json, line 3"):
        read("a.json", f'[\n{json.dumps(ROWS[0])},\n{{"text" "x"}}\n]')
    with pytest.raises(WorkbenchError, match="nested"):
        read("a.json", "[" * 100_000)


def test_a_comma_after_a_line_s_last_key_is_forgiven(read):
    assert read("a.jsonl", "\n".join(map(json.dumps, ROWS)).replace("}", ", }")).texts == TEXTS


def test_half_an_emoji_in_json_is_safe_to_write(read):
    assert read("a.jsonl", '{"text": "cut \\ud83d", "label": true}').texts == ["cut \ufffd"]


def test_spans_are_not_taken_for_labels_of_the_whole_text(read):
    assert read("a.jsonl", '{"text": "Ada wrote", "label": [[0, 3, "PER"]]}').labels == [("B-PER",), ("O",)]


def test_label_studio(read):
    def answer(label, **more):
        return {"result": [{"from_name": "mood", "value": {"choices": [label]}}], **more}

    answers = [[answer("x", was_cancelled=True), answer("a")], [answer("a"), answer("b"), answer("b")], []]
    tasks = [
        {"id": n, "data": {"text": "a text", "label": "old"}, "annotations": one}
        for n, one in enumerate(answers)
    ]
    corpus = read("a.json", json.dumps(tasks))
    assert corpus.labels == [("a",), ("b",), ()]
    assert any("disagree" in warning for warning in corpus.warnings)


@pytest.fixture
def workbook(tmp_path):
    def save(change=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(tmp_path / "book.xlsx")
        return [tmp_path / "book.xlsx"]

    return save


def test_cells_are_read_as_a_spreadsheet_shows_them(workbook):
    rows = [["text", "label", "day"], [645, 1.0, datetime.datetime(2024, 3, 1)], ["a_x000D_\nb", True, None]]
    corpus = read_corpus(workbook(Data=rows))
    assert (corpus.texts, corpus.classes) == (["645", "a\r\nb"], ("1", "TRUE"))
    assert corpus.fields == {"day": ["2024-03-01", ""]}


def test_a_merged_label_belongs_to_each_of_its_rows(workbook):
    rows = [
        [],
        [None, "text", "label"],
        [None, "a b", "x"],
        [None, "c d"],
        [None, "e f", "y"],
        [None, None, "y"],
    ]
    corpus = read_corpus(workbook(lambda book: book.active.merge_cells("C3:C4"), Data=rows))
    assert corpus.labels == [("x",), ("x",), ("y",), ("y",)]
    assert "row 6" in corpus.warnings[0]


def test_a_merged_label_in_an_xls_file_belongs_to_each_of_its_rows(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, words in enumerate(["text", "a b", "c d", "e f"]):
        sheet.write(row, 0, words)
    sheet.write(0, 1, "label")
    sheet.write_merge(1, 2, 1, 1, "x")
    sheet.write(3, 1, "y")
    book.save(tmp_path / "book.xls")
    assert read_corpus([tmp_path / "book.xls"]).labels == [("x",), ("x",), ("y",)]


def test_a_merged_label_in_an_ods_file_belongs_to_each_of_its_rows_on_its_own_sheet(tmp_path):
    def cell(words, **more):
        made = table.TableCell(valuetype="string", **more)
        made.addElement(text.P(text=words))
        return made

    book = opendocument.OpenDocumentSpreadsheet()
    for name, span in (("Merged", 2), ("Plain", 1)):
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        # One empty row stands for three, and one empty cell for two. Both move the merged cell.
        sheet.addElement(table.TableRow(numberrowsrepeated=3))
        for cells in (
            [cell("text"), cell("label")],
            [cell("a b"), cell("x", numberrowsspanned=span)],
            [cell("c d"), table.CoveredTableCell() if span > 1 else table.TableCell()],
            [cell("e f")],
            [cell("g h"), cell("y")],
        ):
            sheet.addElement(row := table.TableRow())
            for each in (table.TableCell(numbercolumnsrepeated=2), *cells):
                row.addElement(each)
    book.save(path := tmp_path / "book.ods")
    assert read_corpus([path], ReadOptions(sheet="Merged")).labels == [("x",), ("x",), (), ("y",)]
    assert read_corpus([path], ReadOptions(sheet="Plain")).labels == [("x",), (), (), ("y",)]


def test_sheets(workbook):
    codes = [["code", "meaning"], ["good", "the guest liked the meal"], ["bad", "the guest did not like it"]]
    assert (
        read_corpus(workbook(Notes=[["About this"]], Codes=codes, Empty=[], Data=TABLE + TABLE[1:])).texts
        == TEXTS * 2
    )
    assert read_corpus(workbook(Codes=codes + codes[1:], Data=TABLE)).texts == TEXTS
    assert read_corpus(workbook(Train=TABLE, Test=TABLE)).parts == ["train", "train", "test", "test"]
    paths = workbook(May=TABLE, June=TABLE + TABLE[1:])
    with pytest.raises(Ambiguous, match=r'"May", "June".*sheet='):
        read_corpus(paths)
    assert (preview(paths).sheets, preview(paths).columns) == (("May", "June"), ("text", "label"))
    assert [len(read_corpus(paths, ReadOptions(sheet=sheet))) for sheet in ("june", "1")] == [4, 2]


def test_a_cell_in_the_far_corner_is_refused_before_it_fills_memory(workbook):
    with pytest.raises(WorkbenchError, match="limit"):
        read_corpus(workbook(lambda book: book.active.cell(1_000_000, 16_000, "x"), Data=TABLE))


def test_a_damaged_workbook_is_refused_by_name(workbook, read):
    with pytest.raises(WorkbenchError, match=r"cut\.xlsx"):
        read("cut.xlsx", workbook(Data=TABLE)[0].read_bytes()[:2000])


def test_arff(read):
    corpus = read(
        "a.arff",
        "% note\n@RELATION r\n@attribute 'the size' REAL\n@attribute code {1, 2}\n"
        "@attribute kind{a,'b c'}\n@data\n"
        "1.5, 2, 'b c' % note\n?,1,?\n{0 3}\n1,2,a,{5}\n1,2\n",
    )
    assert corpus.labels == [("b c",), (), ("a",), ("a",)]
    assert corpus.fields == {"code": ["2", "1", "1", "2"]}
    assert corpus.numbers.values.toarray()[:, 0].tolist() == pytest.approx([1.5, math.nan, 3, 1], nan_ok=True)
    assert "line 11" in " ".join(corpus.warnings)


def test_arff_bag_of_words_with_its_class_first(read):
    words = "".join(f"@attribute w{n} numeric\n" for n in range(300))
    corpus = read(
        "a.arff", f"@relation r\n@attribute @@class@@ {{a,b}}\n{words}@data\n{{5 2}}\n{{0 b,300 1}}\n"
    )
    assert (corpus.labels, corpus.numbers.values.nnz) == ([("a",), ("b",)], 2)
    assert (corpus.numbers.values[0, 4], corpus.numbers.names[299]) == (2, "w299")


def test_svmlight_has_columns_only_for_indices_in_use(read):
    corpus = read("a", "# note\n+1 qid:3 2000000000:0.5 # why\n-1 qid:3 7:-2e1\n-1\n")
    assert corpus.numbers.names == ("7", "2000000000")
    assert corpus.numbers.values.toarray().tolist() == [[0, 0.5], [-20, 0], [0, 0]]


def test_mallet_lines(read):
    corpus = read("a.txt", "".join(f"doc{n} {'ab'[n % 2]}x the text number {n}\n" for n in range(8)))
    assert (corpus.ids[1], corpus.labels[1], corpus.texts[1]) == ("doc1", ("bx",), "the text number 1")


def test_conll(read):
    corpus = read("a.txt", "-DOCSTART- -X- -X- O\n\nAda NNP B-NP B-PER\n# SYM O O\n\t\nHi UH O O\nbroken\n")
    assert (corpus.kind, corpus.texts, corpus.groups) == ("tokens", ["Ada #", "Ada #", "Hi"], ["1", "1", "2"])
    assert (targets(corpus), corpus.tags[0][0]) == (["Ada", "#", "Hi"], (0, 3, "NNP"))
    assert "line 7" in corpus.warnings[0]


def test_conllu_skips_ranges_and_takes_any_column_as_label(read):
    lines = ["1-2 don't _ _ _ _ _ _ _ _", "1 do do AUX VB _ 0 root _ _", "2 n't not PART RB _ 1 advmod _ _"]
    content = "# text = don't\n" + "\n".join(line.replace(" ", "\t") for line in lines) + "\n\n"
    assert read("a.conllu", content).labels == [("AUX",), ("PART",)]
    assert read("a.conllu", content, label_column="xpos").labels == [("VB",), ("RB",)]


SENSEVAL = """<!DOCTYPE corpus [<!ENTITY out SYSTEM "other.txt">]>
<lexelt item="bank.n"><instance id="b1"><answer senseid="U"/><answer senseid='money'/>
<context>a &out; <wf pos="DT">the</wf> <head> <wf pos="NN">bank</wf></head>
&amp; <head>banks</head> 1 < 2</context>
</instance></lexelt><lexelt item="run.v"><instance id="r1"><context>we <head>ran</head></context></instance>
<instance id="r2"><context>cut short"""


def test_senseval(read, write):
    write("other.txt", "never read")
    corpus = read("a.xml", SENSEVAL, key=write("a.key", "run.v r1 U move/0.5\n"))
    assert corpus.texts == ["a &out; the bank & banks 1 < 2", "we ran"]
    assert (corpus.labels, corpus.tasks) == ([("money", "U"), ("move", "U")], ["bank.n", "run.v"])
    assert (corpus.targets[0], corpus.tags[0]) == ((12, 16), [(8, 11, "DT"), (12, 16, "NN")])
    assert "line 6" in corpus.warnings[0]


def test_files_with_no_lexelt_are_a_task_each(write):
    instance = '<instance id="{0}.1"><answer senseid="x"/><context><head>{0}</head></context></instance>'
    paths = [write(f"{word}.wsd", instance.format(word)) for word in ("bass", "crane")]
    assert (read_corpus(paths).tasks, read_corpus(paths[:1]).tasks) == (["bass", "crane"], None)


def test_mail_is_decoded_and_its_attachments_are_not(read):
    page = base64.b64encode(
        "<style>p{}</style><p>Caf\xe9 &amp; <b>t</b>ea</p><p>today</p>".encode("latin-1")
    ).decode()
    corpus = read(
        "a.eml",
        "From: a@example.org\nTo: b@example.org\nSubject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\n"
        'Content-Type: multipart/mixed; boundary="x"\n\n'
        f"--x\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: base64\n\n{page}\n"
        "--x\nContent-Type: text/plain\nContent-Disposition: attachment\n\nprivate\n--x--\n",
        labelled=False,
    )
    assert (corpus.texts, corpus.fields["from"]) == (["Grüße\n\nCafé & tea\ntoday"], ["a@example.org"])


@pytest.mark.parametrize(
    "content",
    [
        "<html><table>\n" + "<tr><td>a text, here</td><td>x</td></tr>\n" * 9,
        '<?xml version="1.0"?>\n' + '<review label="a">one text</review>\n' * 9,
        "{\\rtf1\\ansi\n" + "\\par a text\n\\pard b text\n" * 9,
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n",
        b"PAR1\x15\x04\x15\x00 parquet",
    ],
)
def test_what_is_not_a_corpus_is_refused(read, content):
    with pytest.raises(WorkbenchError, match=r"Cannot read a\.csv"):
        read("a.csv", content)
