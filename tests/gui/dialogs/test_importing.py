import json

import openpyxl
import pytest
from PySide6.QtWidgets import QFileDialog, QPushButton

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.edits import relabel
from workbench.engine.reading.samples import PROVENANCE

pytestmark = pytest.mark.usefixtures("documents")


def shown_rows(dialog, first=1):
    table = dialog.table
    return [
        [table.cell(line, column).text for column in range(len(table.columns))]
        for line in range(first, table.model().rowCount())
    ]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "North"
    for sheet in (book.active, book.create_sheet("South")):
        sheet.append(["Exported tickets"])
        sheet.append(["What they wrote", "What we answered", "Team", "Mood"])
        for number in range(24):
            wrote = f"customer {number} of the {sheet.title} wrote this"
            sheet.append(
                [wrote, f"our agent then answered ticket {number} so", "xy"[number % 2], "pqr"[number % 3]]
            )
    book.save(tmp_path / "tickets.xlsx")
    return tmp_path / "tickets.xlsx"


def test_an_ambiguous_file_is_settled_in_the_preview(window, user, choose, workbook):
    user.drop(workbook)
    user.settle()
    dialog = user.dialog()
    assert window.state.corpus is None and not user.notices()
    assert "several sheets" in dialog.notes.toPlainText() and "--" not in dialog.notes.toPlainText()
    choose(dialog.form.choices["sheet"], "South")
    assert shown_rows(dialog)[0][0] == "customer 0 of the South wrote this"
    choose(dialog.table.roles["What we answered"], "text")
    choose(dialog.table.roles["Team"], "label")
    choose(dialog.table.roles["Mood"], "label")
    assert (
        dialog.outcome.text()
        == "The model will learn “Mood” from “What we answered”. 24 documents: p (8), q (8), r (8)."
    )
    choose(dialog.table.roles["What they wrote"], "text")
    assert "“What they wrote” joined with “What we answered”" in dialog.outcome.text()
    choose(dialog.table.roles["What we answered"], "ignored")
    user.click(dialog.accept_button)
    user.settle()
    corpus = window.state.corpus
    assert corpus.texts[1] == "customer 1 of the South wrote this" and list(corpus.fields) == ["Team"]
    assert corpus.classes == ("p", "q", "r") and window.state.run.accuracy is not None

    user.trigger("import-options")
    user.settle()
    assert user.dialog().form.choices["sheet"].currentData() == "South"
    assert user.dialog().table.roles["What we answered"].currentData() == "ignored"


@pytest.mark.slow
def test_encoding_delimiter_and_header_update_the_rows(window, user, choose, tmp_path, monkeypatch):
    path = tmp_path / "cyrillic.csv"
    path.write_bytes("label;text\nда;привет, мир\nнет;пока, мир\nда;снова привет\n".encode("koi8-r"))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    user.trigger("open-preview")
    user.settle()
    dialog = user.dialog()
    choose(dialog.form.choices["encoding"], "utf-8")
    assert not dialog.accept_button.isEnabled() and "not utf-8" in dialog.outcome.text()
    choose(dialog.form.choices["encoding"], "koi8-r")
    assert shown_rows(dialog)[0] == ["да", "привет, мир"] and dialog.accept_button.isEnabled()
    choose(dialog.form.choices["header"], 0)
    assert shown_rows(dialog)[0] == ["label", "text"]
    choose(dialog.form.choices["delimiter"], ",")
    assert shown_rows(dialog)[1][0].startswith("да;привет")
    dialog.reject()
    user.settle()
    assert window.state.corpus is None


@pytest.mark.slow
@pytest.mark.parametrize(("choice", "classes"), [("first", ("a", "b")), ("c", ("c", "not c"))])
def test_several_labels_are_never_cut_without_a_choice(window, user, choose, tmp_path, choice, classes):
    path = tmp_path / "tags.jsonl"
    labels = [["a", "c"], ["b"], ["a"], ["b", "c"]]
    lines = [json.dumps({"text": f"text number {n}", "label": own}) for n, own in enumerate(labels)]
    path.write_text("\n".join(lines), encoding="utf-8")
    user.open(path)
    assert window.state.corpus.multi_label
    user.trigger("import-options")
    user.settle()
    dialog = user.dialog()
    choose(dialog.form.choices["multi_label"], choice)
    user.click(dialog.accept_button)
    user.settle()
    assert window.state.corpus.classes == classes


@pytest.mark.slow
def test_a_key_file_answers_a_senseval_file(window, user, choose, tmp_path, monkeypatch):
    instances = "".join(
        f'<instance id="bank.{n}"><context>text {n} of a <head>bank</head></context></instance>'
        for n in range(4)
    )
    xml, key = tmp_path / "bank.xml", tmp_path / "answers"
    xml.write_text(f'<corpus><lexelt item="bank">{instances}</lexelt></corpus>', encoding="utf-8")
    key.write_text("".join(f"bank bank.{n} sense{n % 2}\n" for n in range(4)), encoding="utf-8")
    answers = iter((xml, key))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(next(answers))], ""))
    user.trigger("open-preview")
    user.settle()
    dialog = user.dialog()
    assert "label" in dialog.outcome.text()
    choose(dialog.form.choices["key"], dialog.form.choices["key"].itemData(1))
    user.click(dialog.accept_button)
    user.settle()
    assert window.state.corpus.class_counts == {"sense0": 2, "sense1": 2}


@pytest.mark.slow
def test_a_confident_load_says_what_it_assumed_and_leads_to_a_preview_without_sealed_rows(
    window, user, reviews
):
    user.open(reviews)
    state, notice = window.state, window.notices.shown["assumed"]
    assert notice.lines[0].startswith('The text is in "text"; the label is in "label".')
    user.click("list-notices")
    user.click(next(each for each in notice.findChildren(QPushButton) if each.text() == "Import options…"))
    user.settle()
    expected = [state.corpus.texts[row] for row in state.visible_rows() if row < 20]
    assert [cells[1] for cells in shown_rows(user.dialog())] == expected and len(expected) < 20
    assert not user.dialog().loss.isVisible()


@pytest.mark.slow
def test_reading_again_warns_that_edits_would_be_lost(window, user, reviews):
    user.open(reviews)
    window.state.edit_corpus(edited := relabel(window.state.corpus, [0], "odd"), "label")
    user.settle()
    user.trigger("import-options")
    user.settle()
    dialog = user.dialog()
    assert "without your 1 edit" in dialog.loss.text() and dialog.accept_button.text() != "Open"
    dialog.reject()
    user.settle()
    assert window.state.corpus is edited


@pytest.mark.slow
def test_a_sample_says_who_wrote_it(user):
    user.open("sample:topics")
    assert PROVENANCE in user.notices()


@pytest.mark.slow
def test_a_typed_homework_example_trains_on_all_its_rows_with_no_score(window, user, qtbot):
    user.trigger("paste-corpus")
    dialog = user.dialog()
    assert not dialog.accept_button.isEnabled()
    dialog.editor.setPlainText("a\tonly one class\na\tstill one")
    qtbot.waitUntil(lambda: "only one class" in dialog.outcome.text())
    assert not dialog.accept_button.isEnabled()
    dialog.editor.clear()
    user.click(dialog.example)
    qtbot.waitUntil(dialog.accept_button.isEnabled)
    user.click(dialog.accept_button)
    user.settle()
    run = window.state.run
    assert run.split.train.tolist() == [0, 1, 2, 3, 4] and run.evaluation is None
    assert run.corpus.class_counts == {"politics": 2, "sport": 3}


@pytest.mark.slow
def test_a_refusal_and_a_warning_reach_the_notices_in_the_windows_words(window, user, tmp_path):
    path = tmp_path / "a.csv"
    rows = (f"a few words about thing {n},{'ab'[n % 2]},{'many more words ' * 4}{n}\n" for n in range(40))
    path.write_text("text,label,--key\n" + "".join(rows), encoding="utf-8")
    window.open([str(path)])
    user.settle()
    assert window.notices.shown["corpus"].lines == (
        'The column "--key" holds text too, but it was kept as a field and is not part of the '
        "text. To use it, give it the role “text”.",
    )
    window.state.complain(WorkbenchError("No sheet.", "Choose one with {sheet}."))
    assert window.notices.shown["error"].lines == ("No sheet. Choose one with “Sheet”.",)

    def fail(_):
        raise WorkbenchError("No key.", "{Give key}.")

    window.state.jobs.start("failing", "Failing", fail, print)
    user.settle()
    assert window.notices.shown["error"].lines == ("No key. Set “Key file”.",)


@pytest.mark.slow
def test_a_doubted_pair_of_files_is_shown_and_can_be_joined(window, user, choose, tmp_path):
    texts = [f"this is what customer {number} wrote to us" for number in range(30)]
    (tmp_path / "x.in").write_text("\n".join(texts))
    (tmp_path / "x.out").write_text("\n".join(["late", "broken"] * 15))
    user.drop(tmp_path / "x.in", tmp_path / "x.out")
    user.settle()
    dialog = user.dialog()
    assert window.state.corpus is None and "“Join” to “Line by line”" in dialog.outcome.text()
    assert {("in", texts[0]), ("out", "late")} <= {tuple(row[1:]) for row in shown_rows(dialog, 0)}
    choose(dialog.form.choices["join"], "line")
    assert [row[1:] for row in shown_rows(dialog, 0)[:2]] == [["late", texts[0]], ["broken", texts[1]]]


@pytest.fixture
def messages(tmp_path):
    rows = (f"this is what customer {n} wrote,{['mail', 'web'][n % 2]},{n % 3}\n" for n in range(60))
    (path := tmp_path / "messages.csv").write_text("Message,Channel,Calls\n" + "".join(rows))
    return path


@pytest.mark.slow
def test_texts_can_be_opened_with_no_labels(window, user, choose, messages):
    user.drop(messages)
    user.settle()
    dialog = user.dialog()
    assert (
        dialog.outcome.text().startswith("The model will learn “Channel”")
        and not dialog.form.no_labels.isChecked()
    )
    choose(dialog.table.roles["Channel"], "field")
    assert dialog.form.no_labels.isChecked() and dialog.table.roles["Calls"].currentData() == "field"
    user.click(dialog.form.no_labels)
    user.settle()
    assert dialog.outcome.text().startswith("The model will learn “Calls”")
    user.click(dialog.form.no_labels)
    user.settle()
    assert "no label (60)" in dialog.outcome.text()
    user.click(dialog.accept_button)
    user.settle()
    assert not window.state.corpus.classes and "Channel" in window.state.corpus.fields


@pytest.mark.slow
def test_unlabelled_documents_are_added_from_a_chosen_sheet(
    window, user, choose, reviews, tmp_path, monkeypatch
):
    book = openpyxl.Workbook()
    book.active.title = "May"
    for sheet in (book.active, book.create_sheet("June")):
        for cells in [
            ("text", "Channel"),
            *((f"a visit in {sheet.title}, number {n}", "xy"[n % 2]) for n in range(6)),
        ]:
            sheet.append(cells)
    book.save(path := tmp_path / "more.xlsx")
    user.open(reviews)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    user.trigger("add-documents")
    dialog = user.dialog()
    user.click(dialog.files)
    user.settle()
    assert "several sheets" in dialog.outcome.text()
    choose(dialog.form.choices["sheet"], "June")
    user.click(dialog.accept_button)
    user.settle()
    corpus = window.state.corpus
    assert corpus.texts[120] == "a visit in June, number 0" and corpus.labels[120:] == [()] * 6
