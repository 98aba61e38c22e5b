"""Tables as help desks, survey tools and colleagues send them."""

import io

import openpyxl
import pytest


def lines(form, count=40):
    return "".join(form.format(n=n, code=7919 * n % 1000, label="ab"[n % 2]) + "\n" for n in range(count))


@pytest.mark.parametrize("name", ["Ticket #", "Order no.", "Case Number", "Issue key"])
def test_a_serial_number_is_the_id_and_not_a_feature(read, name):
    corpus = read("t.csv", f"text,{name},label\n" + lines("the words of row {n},5{code},{label}"))
    assert corpus.ids[:2] == ["50", "5919"] and corpus.numbers is None


def test_a_number_that_repeats_stays_a_field(read):
    corpus = read("t.csv", "text,Room no,label\n" + lines("the words of row {n},12,{label}"))
    assert corpus.roles["Room no"] == "field"


@pytest.mark.parametrize("labelled", [True, False])
def test_qualtrics_headers_are_neither_documents_nor_evidence_about_columns(read, labelled):
    head = 'StartDate,Q1,Q2\nStart Date,Why?,Overall\n"{""ImportId"":""a""}",x,y\n'
    corpus = read("t.csv", head + lines("2024-01-01,the words of row {n},{label}"), labelled=labelled)
    assert len(corpus) == 40 and not corpus.warnings
    assert corpus.classes == (("a", "b") if labelled else ())


@pytest.mark.parametrize("form", ["{label}\tgoal {n}", "goal {n}\t{label}"])
@pytest.mark.parametrize("first", ["text,label\n", "label,text\n"])
def test_a_test_file_with_no_header_may_have_its_label_at_either_end(read, first, form):
    row = first.strip().replace("text", "some words {n}").replace("label", "{label}")
    test = read("more.tsv", lines(form, 2), like=read("first.csv", first + lines(row)))
    assert (list(test.texts), list(test.labels)) == (["goal 0", "goal 1"], [("a",), ("b",)])


@pytest.mark.parametrize(
    ("common", "rare", "count", "warned"),
    [
        ("Billing", "Biling", 6, True),
        ("Late delivery", "late delivry", 2, True),
        ("Billing", "Biling", 60, False),
        ("satisfied", "unsatisfied", 6, False),
        ("SERVE10", "SERVE12", 2, False),
    ],
)
def test_a_misspelt_label_is_judged_by_its_share(read, common, rare, count, warned):
    rows = lines(f"some words {{n}},{common}", 200) + lines(f"other words {{n}},{rare}", count)
    assert any("misspelling" in line for line in read("t.csv", "text,label\n" + rows).warnings) == warned


def test_a_workbooks_format_may_be_named_by_its_suffix(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["text", "label"], ["a late goal", "sport"]):
        book.active.append(row)
    book.save(saved)
    assert read("download", saved.getvalue(), format="xlsx").classes == ("sport",)
