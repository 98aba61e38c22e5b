"""Draws docs/images from the real window and `workbench plot`. Run it through scripts/pictures."""

import gc
import os
import tempfile
import textwrap
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QPushButton, QWidget

from workbench.cli.dispatch import dispatch
from workbench.engine.reading.codebooks import parse_codebook
from workbench.engine.teaching.playground.training import Setup
from workbench.gui.dialogs.asking import AskDialog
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


def settle(window: MainWindow) -> None:
    # The playground's jobs are silent at first, so a short lull proves nothing.
    quiet = 0
    while quiet < 20:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        quiet = 0 if window.state.jobs.busy or window.state.training else quiet + 1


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
    for _ in range(2):
        settle(window)
        window.findChild(QCheckBox, "template:collocations").click()
    snap("overview", "overview")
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


def draw_language_model() -> None:
    """The question before any text is sent. It is never answered, so no server is needed."""
    window = MainWindow()
    window.themes.choose("light")
    window.show()
    window.open(["sample:tickets"])
    settle(window)
    page = (IMAGES.parent / "codebook.md").read_text(encoding="utf-8")
    classes = textwrap.dedent(page.split("```text\n")[1].split("```")[0])
    window.show_tab("codebook").take(parse_codebook(classes, "the manual"))
    settle(window)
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


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    gc.disable()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"WORKBENCH_{kind}_DIR": home for kind in ("CONFIG", "DATA", "LOG")})
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
        app = QApplication(["pictures", "-platform", "offscreen"])
        for kind, arguments in PLOTS.items():
            out = str(IMAGES / f"plot-{kind}.png")
            if dispatch(["plot", *arguments.split(), "--kind", kind, "--scale", "1", "--out", out]):
                raise SystemExit(f"The {kind} plot failed.")
        draw_window()
        draw_language_model()
        app.quit()


if __name__ == "__main__":
    main()
