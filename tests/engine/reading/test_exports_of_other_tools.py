"""Tables as help desks, survey tools and colleagues send them."""

import io
import json

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from workbench.engine.applying.groups import has_dates
from workbench.engine.labelling.coders import coder_columns
from workbench.engine.reading.read import Ambiguous, ReadOptions, read_corpus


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


@pytest.mark.parametrize(
    "head",
    [
        "Respondent ID,Date,Tell us more,Overall\n,,Open-Ended Response,Response\n",
        "ResponseID,StartDate,Q1,Q2\nResponse ID,Start Date,Tell us more,How was it overall?\n",
    ],
)
def test_a_surveys_second_header_is_no_respondent(read, head):
    corpus = read("t.csv", head + lines("11{code}0{n},2024-01-01,the words of row {n},{label}"))
    assert corpus.class_counts == {"a": 20, "b": 20} and corpus.texts[0] == "the words of row 0"


def test_a_first_row_with_a_gap_or_a_rare_label_is_still_a_document(read):
    for first in (",first of all,a", "7,first of all,rare", "n/a,first of all,rare"):
        assert (
            len(read("t.csv", f"age,text,label\n{first}\n" + lines("{code},the words of {n},{label}"))) == 41
        )


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_file_for_each_annotator_gives_each_text_once_and_the_annotators_as_coders(
    write, tmp_path, has_ids
):
    for name, answers in {"ann": "aab---", "bo": "-bbbc-", "cy": "-b----", "idle": "------"}.items():
        records = (
            {"text": f"the words of row {n}", "label": [] if answer == "-" else [answer]}
            | ({"id": n} if has_ids else {})
            for n, answer in enumerate(answers)
        )
        write(f"export/{name}.jsonl", "\n".join(map(json.dumps, records)))
    corpus = read_corpus([tmp_path / "export"])
    assert list(map(corpus.written, range(len(corpus)))) == ["a", "b", "b", "b", "c", ""]
    coders = coder_columns(corpus)
    assert list(coders) == ["ann", "bo", "cy"] and coders["ann"] == ["a", "a", "b", "", "", ""]
    assert not corpus.fields and "disagree on 1 text" in corpus.warnings[0]


def test_months_that_share_stock_answers_are_not_annotators(write, tmp_path):
    for month in ("may", "june"):
        write(f"all/{month}.csv", "text,label\n" + "all good,a\nno comment,b\n" * 9 + f"late in {month},b\n")
    assert len(read_corpus([tmp_path / "all"])) == 38


SAID = [("Ann Lee", "is it open: yes or no?"), ("Bo", "two\nlines"), ("Ann Lee", "see you")]
CHATS = {
    "android.txt": "6/3/24, 09:59 - Bo joined\n" + "".join(f"6/3/24, 10:00 - {w}: {t}\n" for w, t in SAID),
    "american.txt": "".join(f"3/6/24, 1:05\u202fPM - {w}: {t}\n" for w, t in SAID),
    "_chat.txt": "".join(f"\u200e[06.03.24, 10:00:01] {w}: {t}\r\n" for w, t in SAID),
    "irc.log": "".join(f"[2024-03-06 10:00] <{w}> {t}\n" for w, t in SAID),
    "telegram.json": json.dumps(
        {"name": "Us", "messages": [
            {"type": "message", "date": "2024-03-06T10:00:00", "from": w, "text": [t[:2], {"text": t[2:]}]}
            for w, t in SAID
        ]}
    ),
    "slack.json": json.dumps(
        [{"type": "message", "user": "U", "ts": "1709719200.1", "text": t, "user_profile": {"real_name": w}}
         for w, t in SAID]
    ),
    "messenger.json": json.dumps(
        {"participants": [{"name": "Ann Lee"}, {"name": "Bo"}],
         "messages": [{"sender_name": w, "timestamp_ms": 1709719200000, "content": t} for w, t in SAID]}
    ),
    "discord.json": json.dumps(
        {"messages": [
            {"type": "Default", "timestamp": "2024-03-06T10:00:00.1Z", "content": t, "author": {"name": w}}
            for w, t in SAID
        ]}
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_is_unlabelled_messages_with_a_sender_and_a_date(write, name):
    corpus = read_corpus([path := write(name, CHATS[name])], may_lack_labels=True)
    assert list(zip(corpus.fields["sender"], corpus.texts, strict=True)) == SAID
    assert not corpus.classes and has_dates(corpus.fields["date"])
    assert read_corpus([path], ReadOptions(label_column="sender")).classes == ("Ann Lee", "Bo")


def test_the_days_of_a_chat_are_no_classes(write, tmp_path):
    for day in ("2024-03-06", "2024-03-07"):
        write(f"slack/general/{day}.json", CHATS["slack.json"])
    write("slack/users.json", '[{"id": "U1", "name": "ann"}]')
    corpus = read_corpus([tmp_path / "slack"], may_lack_labels=True)
    assert (len(corpus), corpus.classes) == (6, ())


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(data):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


@pytest.mark.parametrize(
    ("middle", "shown"),
    [
        (f"<w:ins>{run('not ')}</w:ins><w:del><w:r><w:delText>fully </w:delText></w:r></w:del>", "not "),
        (f"<w:moveFrom>{run('now ')}</w:moveFrom><w:moveTo>{run('now ')}</w:moveTo>", "now "),
        (f"<w:sdt><w:sdtContent>{run('not ')}</w:sdtContent></w:sdt>", "not "),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('?')}</w:sdtContent></w:sdt>", ""),
        (f"<w:fldSimple>{run('not ')}</w:fldSimple><w:r><w:instrText>FORMTEXT</w:instrText></w:r>", "not "),
        (f"<w:hyperlink><w:smartTag>{run('not ')}</w:smartTag></w:hyperlink>", "not "),
        (field('<w:ddList><w:result w:val="1"/><w:listEntry/><w:listEntry w:val="un"/></w:ddList>'), "un"),
        (field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
    ],
)  # fmt: skip
def test_a_word_file_reads_as_word_shows_it(read, middle, shown):
    document = docx.Document()
    paragraph = f"<w:p {nsdecls('w')}>{run('It is ')}{middle}{run('approved.')}</w:p>"
    document.element.body.insert(0, parse_xml(paragraph))
    document.save(saved := io.BytesIO())
    assert read("a.docx", saved.getvalue(), labelled=False).texts == [f"It is {shown}approved."]


@pytest.mark.parametrize("name", ["labels.txt", "y.txt", "sentiment.txt", "labels.csv"])
def test_a_file_named_as_labels_is_labels_however_short(write, name):
    texts = write("texts.txt", "the soup was warm\nwe waited an hour\nit cost too much\n")
    corpus = read_corpus([texts, write(name, "food\nslow service\nprice\n")])
    assert corpus.labels == [("food",), ("slow service",), ("price",)]


def test_a_file_named_as_labels_is_never_a_class(write):
    texts = write("texts.txt", "the soup was warm\nwe waited an hour\n" * 10)
    with pytest.raises(Ambiguous, match=r"labels\.txt"):
        read_corpus([texts, write("labels.txt", "food\nservice\n")])
