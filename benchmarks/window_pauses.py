"""For window.py: how long the window stops answering, over every tab and export.

A timer asks to be called every 2 ms. A pause is the wall-clock time between two of its calls.
"""

import csv
import os
import time
from pathlib import Path
from typing import Any

from window_steps import Script, accepted, opened, report

MONTHS, TEXTS_A_MONTH, STUDENTS = 3, 1000, 12
_RUN_EXPORTS = ("report", "model", "standalone", "weights", "matrix", "corpus", "codebook", "script")


def write_inputs(corpus: str, folder: str) -> None:
    """Some months of texts for Apply, and a class's hand-ins for Marking."""
    from marking import write_class

    import workbench

    texts, hand_ins = workbench.read(corpus).texts, Path(folder, "hand-ins")
    if not hand_ins.exists():
        hand_ins.mkdir(parents=True)
        write_class("sample:serve", STUDENTS, hand_ins).rename(Path(folder, "teacher-only.wblesson"))
    step = len(texts) // TEXTS_A_MONTH
    for month in range(1, MONTHS + 1):
        with Path(folder, f"month-{month}.csv").open("w", encoding="utf-8", newline="") as file:
            # Reversed, since Apply withholds copies of sealed texts.
            some = (" ".join(text.split()[::-1]) + " thanks" for text in texts[month::step])
            rows = ((f"2025-{month:02}-{1 + at % 28:02}", text) for at, text in enumerate(some))
            csv.writer(file).writerows([("date", "text"), *rows])


class Stopwatch:
    def __init__(self, window: Any) -> None:
        from PySide6.QtCore import Qt, QTimer

        self.longest: dict[str, float] = {}
        self.doing, self._last = "drop and train", time.perf_counter()
        self._timer = QTimer(window, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        self._timer.start()

    def tick(self) -> None:
        before, self._last = self._last, time.perf_counter()
        self.longest[self.doing] = max(self.longest.get(self.doing, 0), self._last - before)


def pauses(window: Any, path: str) -> Script:
    # About as long as it takes to drag a file to the window.
    yield 2.0
    watch = Stopwatch(window)
    yield from opened(window, path)
    for part in (tabs, plot_exports, run_exports, applying, marking, all_plots):
        yield from part(window, watch)
    report(**watch.longest)


def answer_file_dialogs(suffix: str = "") -> None:
    from PySide6.QtWidgets import QFileDialog

    def save_as(_: Any, title: str, name: str, kinds: str, *__: Any, **___: Any) -> tuple[str, str]:
        path = Path(folder, Path(name).name)
        return str(path.with_suffix(suffix or path.suffix)), kinds.split(";;")[0]

    folder = os.environ["WORKBENCH_DATA_DIR"]
    QFileDialog.getExistingDirectory = lambda *_, **__: folder
    QFileDialog.getSaveFileName = save_as


def settled(window: Any) -> Script:
    """Until the window has had no work for a third of a second."""
    busy_at = time.perf_counter()

    def quiet() -> bool:
        nonlocal busy_at
        if window.state.jobs.busy:
            busy_at = time.perf_counter()
        return time.perf_counter() - busy_at > 0.33

    yield quiet


def tabs(window: Any, watch: Stopwatch) -> Script:
    """Each tab, and each view within it."""
    from PySide6.QtWidgets import QComboBox, QTabBar

    from workbench.gui.tabs import TABS

    for tab in TABS.values():
        watch.doing = tab.title
        window.commands[f"show:{tab.name}"].trigger()
        yield lambda tab=tab: window.navigation.current == tab.name
        yield from settled(window)
        shown = window.tab(tab.name)
        for bar in filter(QTabBar.isVisible, shown.findChildren(QTabBar)):
            for at in filter(bar.isTabVisible, range(bar.count())):
                watch.doing = f"{tab.title}: {bar.tabText(at)}"
                bar.setCurrentIndex(at)
                yield from settled(window)
        for choice in shown.findChildren(QComboBox) if tab.name == "weights" else ():
            for at in range(1, choice.count()) if choice.accessibleName() == "Show" else ():
                watch.doing = f"{tab.title}: {choice.itemText(at)}"
                choice.setCurrentIndex(at)
                yield from settled(window)
    watch.doing = "back to Overview"
    window.commands["show:overview"].trigger()
    yield from settled(window)


def plot_exports(window: Any, watch: Stopwatch) -> Script:
    from PySide6.QtWidgets import QApplication

    answer_file_dialogs()
    for plot in range(3):
        for kind in ("png", "svg", "pdf"):
            watch.doing = "the export dialog"
            window.commands["export-plot"].trigger()
            yield 0.3
            dialog = QApplication.activeModalWidget()
            dialog.plot.setCurrentIndex(plot)
            dialog.format.setCurrentIndex(dialog.format.findData(kind))
            yield 0.4
            watch.doing = f"plot {plot + 1} as {kind}"
            dialog.save_button.click()
            yield lambda: not QApplication.activeModalWidget()
    watch.doing = "export-all-plots"
    accepted(window, watch.doing)
    # Some of these plots train for minutes on a large corpus. `all_plots` draws them all on a small one.
    until = time.perf_counter() + 6
    yield lambda: not window.state.jobs.busy or time.perf_counter() > until
    window.state.cancel()
    yield from settled(window)


def all_plots(window: Any, watch: Stopwatch) -> Script:
    watch.doing = "a second corpus"
    window.commands["show:overview"].trigger()
    yield from settled(window)
    window.open(["sample:topics"])
    yield from settled(window)
    watch.doing = "export-all-plots, on a sample"
    yield from agreed(window, "export-all-plots")


def agreed(window: Any, action: str) -> Script:
    """Choose from the menu, and accept the dialog once it has been seen."""
    from PySide6.QtWidgets import QApplication

    assert window.commands[action].isEnabled(), action
    window.commands[action].trigger()
    yield 0.1
    if dialog := QApplication.activeModalWidget():
        dialog.accept()
    yield from settled(window)


def run_exports(window: Any, watch: Stopwatch) -> Script:
    from PySide6.QtWidgets import QApplication

    answer_file_dialogs()
    for watch.doing in (*(f"export-{what}" for what in _RUN_EXPORTS), "save-project-as"):
        yield from agreed(window, watch.doing)
    for watch.doing in ("export-table", "save-lesson", "save-homework", "hand-in"):
        window.commands[watch.doing].trigger()
        yield 0.3
        dialog = QApplication.activeModalWidget()
        if watch.doing.startswith("save"):
            dialog.title.setText(watch.doing)
            dialog.cards[0].text.setPlainText("Find good features.")
        if watch.doing == "hand-in":
            dialog.name.setText("A Student")
            dialog.accept()
        else:
            dialog.save_button.click()
        yield from settled(window)
        # 20 Newsgroups is refused as too large for a lesson.
        if dialog := QApplication.activeModalWidget():
            assert "lesson" in dialog.note.text()
            dialog.reject()


def applying(window: Any, watch: Stopwatch) -> Script:
    watch.doing = "a drop on Results"
    window.commands["show:results"].trigger()
    yield from settled(window)
    for month in range(1, MONTHS + 1):
        window.open([os.path.join(os.environ["PAUSES_INPUTS"], f"month-{month}.csv")])
        yield from settled(window)
        if window.services.applying.withheld is not None:
            window.services.applying.leave_sealed_out()
            yield from settled(window)
    assert len(window.services.applying.batches) == MONTHS
    for name in ("shares", "what_changed"):
        watch.doing = f"{name}, with texts"
        window.commands[f"show:{name}"].trigger()
        yield from settled(window)
    exports = {"summary": (".docx", ".pdf", ".html", ".xlsx"), "predictions": (".csv", ".xlsx")}
    for what, suffixes in exports.items():
        for suffix in suffixes:
            watch.doing = f"{what} as {suffix[1:]}"
            answer_file_dialogs(suffix)
            yield from agreed(window, f"export-{what}")


def marking(window: Any, watch: Stopwatch) -> Script:
    watch.doing = "a drop on Marking"
    window.commands["show:marking"].trigger()
    yield from settled(window)
    inputs = Path(os.environ["PAUSES_INPUTS"])
    window.services.take_drop([str(inputs / "hand-ins"), str(inputs / "teacher-only.wblesson")])
    yield from settled(window)
    assert len(window.tab("marking").marking.book.rows) == STUDENTS
    watch.doing = "export-marks"
    answer_file_dialogs()
    window.tab("marking").export.click()
    yield from settled(window)
