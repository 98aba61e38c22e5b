import csv
import runpy

import pytest

import workbench
from workbench.engine.corpus.edits import add_documents
from workbench.plots.output import report

TEXTS = ["win cash now", "lunch at noon", "cash prize", "see you at lunch", "win a prize", "noon it is"]


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(autouse=True)
def no_plots_in_view(window):
    window.show_tab("compare")


@pytest.fixture
def mail(tmp_path):
    rows = [f"{('spam', 'ham')[n % 2] if n < 30 else ''},{TEXTS[n % 6]} x{n}" for n in range(40)]
    (path := tmp_path / "mail.csv").write_text("\n".join(["label,text", *rows]))
    return path


@pytest.fixture
def model_file(mail):
    workbench.train(workbench.read(mail), "maxent", "words").save(path := mail.with_name("renamed.bin"))
    return path


@pytest.fixture
def export(user, tmp_path):
    def export(action, name):
        user.will_save(tmp_path / name)
        user.trigger(action)
        user.settle()
        return tmp_path / name

    return export


def test_a_dropped_model_shows_weights_and_is_tried(window, user, qtbot, model_file, export):
    user.drop(model_file)
    user.settle()
    page = window.tab("inside")
    assert page.isVisible()
    ham, spam = page.weights.figure.data.classes
    assert "word:lunch" in [each.feature for each in ham.weights]
    assert "word:cash" in [each.feature for each in spam.weights]
    page.tabs.setCurrentIndex(1)
    qtbot.keyClicks(page.prediction.text, "cash")
    qtbot.waitUntil(lambda: page.prediction.answer.text() == "spam", timeout=60_000)
    assert read_csv(export("export-weights", "w.csv"))[0] == ["class", "feature", "weight"]


def test_dropped_texts_are_labelled_and_exported(window, user, model_file, export, tmp_path):
    (texts := tmp_path / "new.csv").write_text(
        "text,subject\nlunch at noon today,cash\nwin a cash prize,lunch\n"
    )
    user.drop(model_file)
    user.settle()
    user.drop(texts)
    user.settle()
    labelled = window.tab("results")
    assert (window.state.project, labelled.table.model().index(0, 2).data()) == (None, "ham")
    rows = read_csv(export("export-predictions", "out.csv"))
    assert [row[1:3] for row in rows] == [["subject", "label"], ["cash", "ham"], ["lunch", "spam"]]
    export("export-predictions", "new.csv")
    assert "also an input" in user.notices()
    labelled.text_column.setCurrentIndex(1)
    labelled.text_column.activated.emit(1)
    user.settle()
    assert labelled.table.model().index(0, 2).data() == "spam"
    user.click(labelled.close_model)
    assert "no model yet" in labelled.message.text()


@pytest.mark.slow
def test_a_damaged_model_is_refused_and_the_corpus_stays(window, user, mail, model_file):
    user.open(mail)
    model_file.write_bytes(model_file.read_bytes()[:500])
    user.open(model_file)
    assert "not a Workbench model" in user.notices()
    assert not window.services.applies


@pytest.mark.slow
def test_every_unlabelled_row_is_predicted_from_the_run(window, user, mail, export):
    user.open(mail)
    pasted = workbench.Corpus.from_texts(["typed cash prize"])
    window.state.edit_corpus(add_documents(window.state.corpus, pasted), "add")
    user.settle()
    header, *rows = read_csv(export("export-predictions", "out.csv"))
    assert header == ["label", "text", "predicted_label", "confidence", "label_origin", "model_label"]
    assert [row[2] for row in rows] == ["spam", "ham"] * 5 + ["spam"]
    assert rows[-1][1] == "typed cash prize"
    user.trigger("label-texts")
    user.settle()
    assert window.tab("results").table.model().rowCount() == 11


@pytest.mark.slow
def test_the_script_reproduces_a_run_before_and_after_an_edit(window, user, mail, export, monkeypatch):
    monkeypatch.chdir(mail.parent)
    user.open(mail)
    again = runpy.run_path(export("export-script", "a.py"))["run"]
    assert again.evaluation.scores.tolist() == window.state.run.evaluation.scores.tolist()
    window.state.edit_corpus(window.state.corpus.take(range(3, 40)), "drop")
    user.settle()
    script = export("export-script", "b.py")
    assert "save the project too, as mail.wbproject" in user.notices()
    export("save-project", "mail.wbproject")
    again = runpy.run_path(script)["run"]
    assert again.evaluation.scores.tolist() == window.state.run.evaluation.scores.tolist()


def test_the_report_and_the_matrix(window, user, mail, export, monkeypatch):
    monkeypatch.setattr(report, "PLOTS", [report.PLOTS[name] for name in ("confusion", "roc")])
    user.open(mail)
    window.state.set_note(window.state.record, "my note")
    page = export("export-report", "r.html").read_text(encoding="utf-8")
    assert (page.count("<img"), "my note" in page, str(mail) in page) == (2, True, True)
    lines = export("export-matrix", "m.svm").read_text().splitlines()
    assert len(lines) == len(window.state.run.split.train)


@pytest.mark.slow
def test_a_side_file_may_not_replace_the_corpus(user, export, tmp_path):
    (corpus := tmp_path / "q.svm.dev").write_text(lines := "1 1:1 2:0.5\n2 2:1 3:1\n" * 12)
    user.drop(corpus)
    user.settle()
    export("export-matrix", "q.svm")
    assert "q.svm.dev: it is also an input" in user.notices()
    assert (corpus.read_text(), (tmp_path / "q.svm").exists()) == (lines, False)
