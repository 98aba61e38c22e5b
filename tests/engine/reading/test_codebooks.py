import json

import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.reading.codebooks import codebook_table, dropped_codebook, parse_codebook, read_codebook
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import write_table

FEES, FRAUD = "Questions about a charge, such as interest.", "A payment that the customer did not make."
TWO = [("Fees", FEES), ("Card fraud", FRAUD)]


def pairs(codebook):
    return [(each.name, each.description) for each in codebook]


@pytest.mark.parametrize(
    "text",
    [
        "Fees: {0}\nCard fraud: {1}",
        "Fees - {0}\r\nCard fraud - {1}\r\n",
        "1. Fees – {0}\n2. Card fraud – {1}",
        "•\tFees: {0}\n•\tCard fraud: {1}",
        "1.\tFees—{0}\n2.\tCard fraud—{1}",
        "- **Fees**: {0}\n- **Card fraud:** {1}",
        "Fees ({0})\nCard fraud ({1})",
        "Fees\t{0}\nCard fraud\t{1}",
        "Code\tDefinition\nFees\t{0}\nCard fraud\t{1}",
        'name,description\nFees,"{0}"\nCard fraud,{1}',
        "name,description\nFees,{0}\nCard fraud,{1}",
        "| Class | Definition |\n|---|---|\n| Fees | {0} |\n| **Card fraud** | {1} |",
        "Fees\n{0}\nCard fraud\n{1}",
        "Fees:\n    {0}\n\nCard fraud:\n    {1}",
        "Name\nDescription\nFees\n{0}\nCard fraud\n{1}",
        "# Our codebook\n\n## Fees\n\n{0}\n\n## Card fraud\n\n{1}",
        "Codebook for March\n\nFees: {0}\nCard fraud: {1}",
        "We sorted all the messages of March into the two classes below.\nFees: {0}\nCard fraud: {1}",
        "Code: Fees\nDefinition: {0}\n\nCode: Card fraud\nDefinition: {1}",
    ],
)
def test_a_list_is_read_as_people_write_it(text):
    assert pairs(parse_codebook(text.format(FEES, FRAUD))) == TWO


@pytest.mark.parametrize(
    "text",
    ["Fees\nCard fraud\nLog-in", "Fees, Card fraud, Log-in", "Our classes:\n* Fees\n* Card fraud\n* Log-in"],
)
def test_names_alone(text):
    assert pairs(parse_codebook(text)) == [("Fees", ""), ("Card fraud", ""), ("Log-in", "")]


def test_a_short_description_below_its_name_is_no_class():
    assert pairs(parse_codebook("Fees\nExtra charges\n\nFraud\nStolen cards")) == [
        ("Fees", "Extra charges"),
        ("Fraud", "Stolen cards"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Fees: a charge. Examples: why the fee?; charged twice\nFraud: theft",
        'Fees: a charge.\nExamples: "why the fee?", “charged twice”\nFraud: theft',
        "Fees: a charge.\nExamples:\n- why the fee?\n- charged twice\nFraud: theft",
        "Fees\ta charge.\twhy the fee? | charged twice\nFraud\ttheft\t",
        "name\tdescription\texamples\nFees\ta charge.\twhy the fee?\n\t\tcharged twice\nFraud\ttheft\t",
    ],
)
def test_examples(text):
    assert parse_codebook(text).definitions == (
        Definition("Fees", "a charge.", ("why the fee?", "charged twice")),
        Definition("Fraud", "theft"),
    )


@pytest.mark.parametrize("suffix", list(EXPORTS["codebook"].formats))
@pytest.mark.parametrize(
    "definitions",
    [
        [Definition("card_arrival"), Definition("1"), Definition("label")],
        [
            Definition("=Fees & <b>", 'Says "fee", or\nsays 手数料', ("one; and only one",)),
            Definition("-1", "- a dash", ("a | b", "c"), "bank.n"),
        ],
    ],
)
def test_an_export_is_read_back(tmp_path, suffix, definitions):
    write_table(path := tmp_path / f"book{suffix}", *codebook_table(codebook := Codebook(tuple(definitions))))
    assert read_codebook(path, Progress()) == dropped_codebook(path, Progress()) == codebook


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (
            "a.csv",
            f'My codebook,,\n,,\nNo.,Category,Definition\n1,Fees,"{FEES}"\n2,Card fraud,{FRAUD}\n'.encode(),
        ),
        ("a.csv", f"Name;Description\r\nFees;{FEES}\r\nCard fraud;{FRAUD}\r\n".encode("utf-16")),
        ("a.csv", f'Fees,"{FEES}"\nCard fraud,{FRAUD}\n'.encode()),
        ("a.json", json.dumps([{"name": a, "description": b} for a, b in TWO]).encode()),
        ("a.txt", f"Fees: {FEES}\nCard fraud: {FRAUD}".encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, file, content):
    (path := tmp_path / file).write_bytes(content)
    assert pairs(read_codebook(path, Progress())) == TWO


def test_one_column_of_names_with_blanks_and_commas(tmp_path):
    (path := tmp_path / "a.csv").write_text('name\ncard arrival\n"fees, other"\nlost or stolen card\n')
    assert read_codebook(path, Progress()).names == ("card arrival", "fees, other", "lost or stolen card")


def test_a_table_in_word(tmp_path):
    import docx

    document = docx.Document()
    table = document.add_table(3, 2)
    for row, cells in zip(table.rows, [("Name", "Description"), *TWO], strict=True):
        row.cells[0].text, row.cells[1].text = cells
    document.save(path := tmp_path / "book.docx")
    assert pairs(read_codebook(path, Progress())) == TWO


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("name,description\n", "has no classes in it"),
        ("name,description\nFees,a\n,b\n", "line 3: this class has no name"),
        ("name,description\nFees,a\nfees,b\n", 'line 3: the class "fees" is described twice'),
        (f"name\n{'a long text ' * 20}\n", "line 2: .* is too long for the name"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, said):
    (path := tmp_path / "book.csv").write_text(content)
    with pytest.raises(WorkbenchError, match=f"book.csv.*{said}"):
        read_codebook(path, Progress())


@pytest.mark.parametrize("header", ["label,text", "name,message", "id,text", "category,description"])
def test_a_dropped_corpus_is_not_taken_for_a_codebook(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}\nAnn,my card is lost\nAnn,why this fee\n")
    assert dropped_codebook(path, Progress()) is None


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", ""), ("a.tsv", "\t\n"), ("a.txt", ""), ("a.json", "[]"), ("a.xlsx", "")]
)
def test_an_empty_file_gets_the_cure_for_a_codebook(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(WorkbenchError, match=r"has no classes in it.*a row for each class"):
        read_codebook(tmp_path / name, Progress())


def test_an_empty_workbook_gets_the_cure_for_a_codebook(tmp_path):
    write_table(tmp_path / "a.xlsx", [], [])
    with pytest.raises(WorkbenchError, match="has no classes in it"):
        read_codebook(tmp_path / "a.xlsx", Progress())


@pytest.mark.parametrize(
    "pattern", ["Fees: {0} Examples: {1}", "name\tdescription\texamples\nFees\t{0}\t{1}"]
)
def test_what_nobody_can_see_is_taken_out(pattern):
    (found,) = parse_codebook(pattern.format("A\xa0\x1b[1;31mcharge\x1b[0m\0.", "Why\u202fthis\0 fee?"))
    assert found == Definition("Fees", "A charge.", ("Why this fee?",))
