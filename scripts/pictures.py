"""Draws docs/images from the real window and `workbench plot`. Run it through scripts/pictures."""

import contextlib
import csv
import gc
import os
import sys
import tempfile
import textwrap
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLineEdit, QPushButton, QWidget

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.model.recipe import build_recipe
from workbench.engine.reading.codebooks import parse_codebook
from workbench.engine.reading.options import ReadOptions
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.runs.worksheet import WrittenAnswer
from workbench.engine.storage.project_file import save_project
from workbench.engine.teaching.hand_in import prepare_hand_in, run_attachment
from workbench.engine.teaching.lesson_file import load_lesson, worksheet_for
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.engine.teaching.playground.training import Setup
from workbench.engine.workflows.lesson_export import export_homework
from workbench.gui.dialogs.adding import AddDialog
from workbench.gui.dialogs.asking import AskDialog
from workbench.gui.dialogs.importing import ImportDialog
from workbench.gui.shell.window import MainWindow

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
PLOTS = {
    "learning-curve": "sample:spam",
    "option-curve": "sample:spam --vary C",
    "path": "sample:spam --templates words,patterns",
    "boundary": "sample:topics",
    "weights": "sample:plant",
    "confusion": "sample:serve",
    "precision-recall": "sample:spam",
}
# The classes of the first 50 random checks of the tickets, by their initials. They are model-labelled.
TICKET_CHECKS = "ODFDFSBRFASDRSBBDDSRADDRDDFDSSFFRDDRDOFADAFAASFSSB"
TICKET_CLASSES = ("Delivery", "Returns", "Billing", "Account", "Faulty product", "Subscription", "Other")


def settle(window: MainWindow) -> None:
    # The playground's jobs are silent at first, so a short lull proves nothing.
    quiet = 0
    while quiet < 20:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        quiet = 0 if window.state.jobs.busy or window.state.training else quiet + 1


def small_window() -> MainWindow:
    window = MainWindow()
    window.themes.choose("light")
    window.resize(1280, 720)
    window.show()
    return window


def save_picture(window: MainWindow, name: str, part: QWidget) -> None:
    settle(window)
    part.grab().save(str(IMAGES / f"{name}.png"))


def draw_window() -> None:
    window = MainWindow()

    def snap(name: str, tab: str, part: QWidget | None = None) -> None:
        window.show_tab(tab)
        settle(window)
        (part or window).grab().save(str(IMAGES / f"{name}.png"))

    window.themes.choose("light")
    window.resize(1440, 900)
    window.show()
    window.open(["sample:serve"])
    snap("overview", "overview")
    for _ in range(2):
        window.findChild(QCheckBox, "template:collocations").click()
        settle(window)
    learner = window.findChild(QComboBox, "learner")
    learner.setCurrentIndex(learner.findData("naive-bayes"))
    window.resize(1280, 760)
    snap("compare", "compare", window.tab("compare"))
    window.state.restore(window.state.project.records[0])
    snap("errors", "errors", window.tab("errors"))
    window.show_tab("try_it")
    settle(window)
    window.findChild(QWidget, "try-text").setPlainText("The county jail served 11,166 meals last month")
    snap("try-it", "try_it", window.tab("try_it"))
    snap("documents", "documents", window.tab("documents"))
    window.commands["lesson-margin"].trigger()
    playground = window.tab("playground").playground  # type: ignore[attr-defined]
    playground.set_setup(0, Setup.of("svm", C=0.1))
    snap("playground", "playground", window.tab("playground"))
    window.commands["lesson-xor"].trigger()
    snap("lesson-xor", "playground", window.tab("playground"))
    window.services.close_guard.may_close = lambda: True
    window.close()

    window = MainWindow()
    window.themes.choose("dark")
    window.resize(1440, 900)
    window.show()
    window.open(["sample:spam"])
    snap("overview-dark", "overview")
    window.themes.choose("light")
    window.close()


def draw_senses_and_tags() -> None:
    """Also the Model panel for the transformer, which is chosen but never trained."""
    window = small_window()
    snap = partial(save_picture, window)
    window.services.close_guard.may_close = lambda: True
    window.open(["sample:plant"])
    snap("senses", window)
    learner = window.findChild(QComboBox, "learner")
    learner.setCurrentIndex(learner.findData("transformer"))
    snap("transformer", learner.parentWidget())
    window.open(["sample:names"])
    settle(window)
    snap("tagging-errors", window.show_tab("errors"))
    tab = window.show_tab("try_it")
    settle(window)
    window.findChild(QWidget, "try-text").setPlainText("Maria Okafor moved to Lisbon.")
    snap("tagging", tab)
    window.close()


def draw_corpus_guide() -> None:
    """The import preview, and Health after the guide's own faulty lines have been added."""
    window = MainWindow()
    window.themes.choose("light")
    window.resize(1100, 560)
    window.show()
    window.services.imports.preview([str(IMAGES.parents[1] / "sample_corpora" / "spam.csv")], ReadOptions())
    settle(window)
    preview = window.findChild(ImportDialog)
    preview.grab().save(str(IMAGES / "import-preview.png"))
    preview.accept_button.click()
    settle(window)
    window.commands["add-documents"].trigger()
    adding = window.findChild(AddDialog)
    adding.table.click()
    guide = (IMAGES.parent / "corpora.md").read_text(encoding="utf-8")
    adding.editor.setPlainText(textwrap.dedent(guide.split("```text\n")[1].split("```")[0]))
    settle(window)
    adding.accept_button.click()
    settle(window)
    tab = window.show_tab("health")
    settle(window)
    tab.grab().save(str(IMAGES / "health.png"))
    window.services.close_guard.may_close = lambda: True
    window.close()


def draw_comparing() -> None:
    """The steps of evaluation.md, comparing.md and tuning.md."""
    window = small_window()
    snap = partial(save_picture, window)
    window.open(["sample:serve"])
    settle(window)
    window.findChild(QPushButton, "split").click()
    snap("split", dialog := window.findChild(QComboBox, "method").window())
    dialog.close()
    learner = window.findChild(QComboBox, "learner")
    learner.setCurrentIndex(learner.findData("naive-bayes"))
    snap("two-runs", window.show_tab("compare"))
    window.state.restore(window.state.project.records[0])
    settle(window)
    window.commands["ablate"].trigger()
    snap("ablation", window.tab("compare"))
    window.commands["tune"].trigger()
    snap("tuning", window.tab("compare"))
    window.services.close_guard.may_close = lambda: True
    window.close()


def draw_months(folder: str) -> None:
    """On the files that the guide's own example writes."""
    guide = (IMAGES.parent / "months.md").read_text(encoding="utf-8")
    with contextlib.chdir(folder):
        exec(guide.split("```python\n")[1].split("```")[0], {})
    window = MainWindow()
    window.themes.choose("light")
    window.resize(1280, 640)
    window.show()
    for name in ("march", "april", "may"):
        window.open([os.path.join(folder, f"{name}.csv")])
        settle(window)
        tab = window.show_tab("what_changed")
    tab.grab().save(str(IMAGES / "what-changed.png"))
    window.services.close_guard.may_close = lambda: True
    window.close()


def draw_applying(folder: str) -> None:
    """On the two files that the guide has its reader cut from the spam sample."""
    with (IMAGES.parents[1] / "sample_corpora" / "spam.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    kept = [at for at, name in enumerate(header) if name != "label"]
    unlabelled = [[row[at] for at in kept] for row in (header, *rows[299:])]
    window = small_window()
    window.resize(1280, 640)
    for name, table in (("march.csv", [header, *rows[:299]]), ("april.csv", unlabelled)):
        with open(path := os.path.join(folder, name), "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
        window.open([path])
        settle(window)
        tab = window.show_tab("results")
    save_picture(window, "apply-results", tab)
    window.services.close_guard.may_close = lambda: True
    window.close()


def tickets_with_codebook() -> MainWindow:
    """After the first steps of codebook.md."""
    window = small_window()
    window.open(["sample:tickets"])
    settle(window)
    if not (meaning := window.tab("codebook").findChild(QCheckBox, "use-vectors")).isChecked():
        meaning.click()
    page = (IMAGES.parent / "codebook.md").read_text(encoding="utf-8")
    classes = textwrap.dedent(page.split("```text\n")[1].split("```")[0])
    window.show_tab("codebook").take(parse_codebook(classes, "the manual"))
    settle(window)
    return window


def draw_codebook() -> None:
    """The tab, and the question before any text is sent. That is never answered, so no server is needed."""
    window = tickets_with_codebook()
    window.grab().save(str(IMAGES / "codebook.png"))
    window.findChild(QPushButton, "ask-language-model").click()
    dialog = window.findChild(AskDialog)
    dialog.address.setText("http://127.0.0.1:8080/v1")
    dialog.model.setText("my-model")
    dialog.accept()
    settle(window)
    window.findChild(QWidget, "send-dialog").grab().save(str(IMAGES / "language-model.png"))
    dialog.reject()
    window.services.close_guard.may_close = lambda: True
    window.close()


def draw_labelling() -> None:
    """Step 4 of labelling.md."""
    window, names = tickets_with_codebook(), {name[0]: name for name in TICKET_CLASSES}
    tab = window.show_tab("one_by_one")
    tab.labelling.check_wanted.emit()
    for initial in TICKET_CHECKS:
        tab.keys.chosen.emit(names[initial])
    settle(window)
    window.grab().save(str(IMAGES / "one-by-one.png"))
    window.services.close_guard.may_close = lambda: True
    window.close()


def write_hand_ins(folder: Path) -> list[str]:
    """A small invented class. Returns what a teacher would drop on Marking."""
    step = LessonStep("Find the best features that you can.", "Which features help most, and why?", points=3)
    teachers = export_homework(
        Project.start(workbench.read("sample:serve")),
        Lesson("Homework 2", (step,)),
        "overview",
        folder / "homework-2.wblesson",
        Progress(),
    )
    lesson, copied = (
        load_lesson(folder / "homework-2.wblesson"),
        "The words after a verb are its arguments, and each sense takes different ones.",
    )
    work = [
        (
            "svm",
            "context-stems,subcat",
            "The words after the verb. Its sense decides what may follow it, as in “serve as”.",
        ),
        ("maxent", "context,collocations", "The next word matters most."),
        ("naive-bayes", "context-stems", copied),
        ("perceptron", "context", copied),
        ("decision-list", "local-context", ""),
    ]
    (folder / "class").mkdir()
    for number, (learner, templates, answer) in enumerate(work, 1):
        project = lesson.project(Progress())
        recipe = build_recipe(project.recipe, learner=learner, templates=templates)
        record = project.add(run_recipe(project.experiment, recipe, Progress()))
        project.keep(
            worksheet_for(lesson, own=True).with_answer(0, WrittenAnswer(answer, (run_attachment(record),)))
        )
        prepare_hand_in(project, f"Student {number}", record)
        save_project(project, folder / "class" / f"{number}.wbproject", Progress())
    (folder / "class" / "hw2 (1).wbproject").write_bytes(b"")
    return [str(folder / "class"), str(teachers)]


def draw_course() -> None:
    window = MainWindow()

    def snap(name: str, tab: QWidget) -> None:
        settle(window)
        tab.grab().save(str(IMAGES / f"{name}.png"))

    window.themes.choose("light")
    window.resize(1366, 620)
    window.show()
    with tempfile.TemporaryDirectory() as folder:
        marking = window.show_tab("marking")
        marking.marking.take(write_hand_ins(Path(folder)))
        settle(window)
        marking.table.choose(0)
        snap("marking", marking)
    window.resize(1280, 720)
    window.commands["lesson-smoothing"].trigger()
    snap("lesson", window)
    window.resize(1280, 760)
    page = window.show_tab("playground").show_regression()
    page.show_model(page.model.with_values({"degree": 9}))
    snap("lesson-polynomial", page)
    window.commands["lesson-filters"].trigger()
    settle(window)
    window.tab("try_it").prediction.show_document("I like apples but not oranges")
    snap("lesson-filters", window.tab("try_it"))
    window.services.close_guard.may_close = lambda: True
    window.close()


def draw_cluster() -> None:
    window = MainWindow()
    window.themes.choose("light")
    window.show()
    window.commands["cluster"].trigger()
    (address := window.findChild(QLineEdit, "scheduler")).setText("tcp://127.0.0.1:8786")
    settle(window)
    address.window().grab().save(str(IMAGES / "cluster.png"))
    address.window().close()
    window.close()


def draw_plots() -> None:
    for kind, arguments in PLOTS.items():
        out = str(IMAGES / f"plot-{kind}.png")
        if dispatch(["plot", *arguments.split(), "--kind", kind, "--scale", "1", "--out", out]):
            raise SystemExit(f"The {kind} plot failed.")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    gc.disable()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"WORKBENCH_{kind}_DIR": home for kind in ("CONFIG", "DATA", "LOG")})
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
        app = QApplication(["pictures", "-platform", "offscreen"])
        groups = {
            "plots": draw_plots,
            "window": draw_window,
            "senses-and-tags": draw_senses_and_tags,
            "comparing": draw_comparing,
            "months": partial(draw_months, home),
            "applying": partial(draw_applying, home),
            "codebook": draw_codebook,
            "labelling": draw_labelling,
            "course": draw_course,
            "cluster": draw_cluster,
            "corpora": draw_corpus_guide,
        }
        if not groups.keys() >= set(sys.argv[1:]):
            raise SystemExit(f"Choose from: {', '.join(groups)}.")
        for name in sys.argv[1:] or groups:
            groups[name]()
        app.quit()


if __name__ == "__main__":
    main()
