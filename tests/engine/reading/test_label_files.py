"""Labels that are kept apart from the texts, in odd shapes, or nowhere."""

import io
import json
import zipfile

import docx
import openpyxl
import pypdfium2
import pytest

import workbench
from workbench import WorkbenchError

DISHES = ["soup", "bread", "rice", "fish", "cake", "stew"]
TEXTS = [f"{how} {dish} came to our table today" for dish in DISHES for how in ("the warm", "a cold")]
LABELS = ["good", "bad"] * len(DISHES)
ROWS = list(zip(TEXTS, LABELS, strict=True))


def each(pattern, order=list):
    lines = (
        pattern.format(text=t, label=c, n=n, good=int(c == "good"), bad=int(c == "bad"))
        for n, (t, c) in enumerate(ROWS)
    )
    return "".join(order(list(lines)))


@pytest.fixture
def opened(tmp_path):
    def read(files, **options):
        for name, content in files.items():
            path = tmp_path / "data" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return workbench.read(path if len(files) == 1 else tmp_path / "data", **options)

    return read


def pairs(corpus):
    return [(text, *labels) for text, labels in zip(corpus.texts, corpus.labels, strict=True)]


LAYOUTS = {
    "by line": {"meals_text.txt": each("{text}\n"), "meals_labels.txt": each("{label}\n")},
    "by id, in another order": {
        "meals.csv": "id,text\n" + each("m{n},{text}\n"),
        "answers.csv": "id,label\n" + each("m{n},{label}\n", reversed),
    },
    "by id, in JSON lines": {
        "meals.jsonl": each('{{"id": "m{n}", "text": "{text}"}}\n'),
        "truth.jsonl": each('{{"id": "m{n}", "label": "{label}"}}\n', reversed),
    },
    "by path": {
        **{f"docs/{n:02}.txt": text for n, text in enumerate(TEXTS)},
        "index.txt": each("docs/{n:02}.txt {label}\n"),
    },
    "by file name, in a table": {
        **{f"docs/{n:02}.txt": text for n, text in enumerate(TEXTS)},
        "index.csv": "file,label\n" + each("{n:02}.txt,{label}\n"),
    },
    "one-hot": {"a.csv": "text,is_good,is_bad\n" + each("{text},{good},{bad}\n")},
    "a Python list": {"a.csv": "text,label\n" + each("{text},['{label}']\n")},
    "a bare list": {"a.csv": "text,label\n" + each("{text},[{label}]\n")},
    "choices": {"a.csv": "text,label\n" + each('{text},"{{""choices"": [""{label}""]}}"\n')},
    "an ARFF class of strings": {
        "a.arff": "@relation r\n@attribute text string\n@attribute class string\n@data\n"
        + each("'{text}','{label}'\n")
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_corpus(opened, layout):
    assert pairs(opened(LAYOUTS[layout])) == ROWS


def test_a_list_of_class_names_names_the_numbers(opened):
    corpus = opened(
        {
            "train.tsv": each("{text}\t{bad}\n"),
            "test.tsv": each("{text} too\t{bad}\n"),
            "classes.txt": "good\nbad\n",
        }
    )
    assert set(ROWS) < set(pairs(corpus))


def test_a_file_that_may_be_labels_is_asked_about(opened):
    files = {"x.in": each("{text}\n"), "x.out": each("{label}\n")}
    with pytest.raises(WorkbenchError, match=r"x\.out.*may be its labels.*join="):
        opened(files)
    assert pairs(opened(files, join="line")) == ROWS
    assert "may be its labels" in " ".join(opened(files, format="class-files").warnings)


def test_files_of_unequal_length_are_not_joined(opened):
    files = {"meals_text.txt": each("{text}\n"), "meals_labels.txt": each("{label}\n") + "good\n" * 3}
    with pytest.raises(WorkbenchError, match="15 and 12 lines"):
        opened(files, join="line")


def test_withheld_answers_are_no_class(opened):
    corpus = opened(
        {
            "train.csv": "text,label\n" + each("{text},{good}\n"),
            "test.csv": "text,label\n" + each("{text} too,-1\n"),
        }
    )
    assert (corpus.class_counts, len(corpus)) == ({"0": 6, "1": 6}, 24)


def test_texts_with_no_labels_open_with_a_warning_and_are_not_trained_on(opened):
    corpus = opened({"a.csv": "id,text\n" + each("{n},{text}\n")})
    assert (corpus.texts, corpus.classes) == (TEXTS, ())
    assert "label" in corpus.warnings[0]
    with pytest.raises(WorkbenchError, match="label"):
        workbench.train(corpus)


def test_several_columns_make_one_text(opened):
    titled = opened({"a.csv": "title,body,label\n" + each("Meal {n},{text},{label}\n")})
    assert titled.texts[0] == f"Meal 0\n{TEXTS[0]}"
    chosen = opened({"b.csv": "p,q,label\n" + each("first {n},{text},{label}\n")}, text_column=["q", "p"])
    assert set(chosen.texts[0].split("\n")) == {"first 0", TEXTS[0]}


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("some words on meal {n},code{n}", "only once"),
        ("{n}.5,{label}", "bare numbers"),
        ("<td><br/></td><i>{n}</i>,{label}", "markup"),
    ],
)
def test_a_senseless_reading_is_refused_unless_it_was_asked_for(opened, line, doubt):
    files = {"a.csv": "text,label\n" + "".join(line.format(n=n, label="ab"[n % 2]) + "\n" for n in range(30))}
    with pytest.raises(WorkbenchError, match=f"{doubt}|no column of labels"):
        opened(files)
    assert doubt in " ".join(opened(files, label_column="label").warnings)


def word_file(text):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    document.save(saved)
    return saved.getvalue()


def pdf_file(text):
    page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 600 99]/Contents 4 0 R"
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    stream = f"BT /F 12 Tf 9 50 Td ({text}) Tj ET"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>", f"<<{page}{font}>>"]
    objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{own}\nendobj\n" for n, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


DOCUMENTS = {
    "docx": word_file,
    "pdf": pdf_file,
    "rtf": lambda text: "{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}\\f0 " + text + "\\par}",
    "html": lambda text: f"<html><style>p {{color: red}}</style><body><p>{text}</p></body></html>",
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_folders_of_formatted_documents(opened, kind):
    corpus = opened({f"{label}/{n}.{kind}": DOCUMENTS[kind](text) for n, (text, label) in enumerate(ROWS)})
    assert sorted(pairs(corpus)) == sorted(ROWS)


def test_a_scan_is_reported_by_name(opened):
    scan, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    scan.new_page(100, 100)
    scan.save(saved)
    corpus = opened({"a/1.pdf": pdf_file("one"), "b/2.pdf": pdf_file("two"), "b/3.pdf": saved.getvalue()})
    assert len(corpus) == 2
    assert [line for line in corpus.warnings if "b/3.pdf" in line and "scan" in line]


def test_a_maildirs_folders_are_the_classes(opened):
    mail = "From: a@example.org\nTo: b@example.org\nSubject: meal\n\n{}\n"
    files = {
        f".{label}/{'cur' if n % 3 else 'new'}/{n}.host": mail.format(text)
        for n, (text, label) in enumerate(ROWS)
    }
    assert opened(files).class_counts == {"bad": 6, "good": 6}


def test_repeat_counts_cannot_swell_a_tiny_sheet(opened):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            '<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x">'
            '<table:table table:name="a">'
            '<table:table-row table:number-rows-repeated="900000">'
            '<table:table-cell office:value-type="string" table:number-columns-repeated="100">'
            "<text:p>a</text:p>"
            "</table:table-cell></table:table-row></table:table></office:document-content>",
        )
    with pytest.raises(WorkbenchError, match=r"a\.ods.*limit"):
        opened({"a.ods": saved.getvalue()})


def test_a_stray_cell_far_away_is_named(opened):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "label"), *ROWS]:
        book.active.append(row)
    book.active["ZZ900000"] = " "
    book.save(saved)
    with pytest.raises(WorkbenchError, match="ZZ900000"):
        opened({"a.xlsx": saved.getvalue()})


def test_rare_keys_make_no_columns(opened):
    lines = (
        json.dumps({"text": f"meal {n} was fine", "label": "ab"[n % 2], f"key{n % 1500}": 1})
        for n in range(6000)
    )
    corpus = opened({"a.jsonl": "\n".join(lines)})
    assert corpus.class_counts == {"a": 3000, "b": 3000}
    assert len(corpus.roles) < 100
    assert "key" in " ".join(corpus.warnings)
