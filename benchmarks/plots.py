"""Prints the longest step of the window's thread with 50,000 points drawn and a million weights listed.

    python benchmarks/plots.py

It needs a display; on a server, put `xvfb-run -a` before it. Times are that thread's processor time.
"""

import os
import tempfile
import time
from typing import Any

import numpy as np
from window import Script, drive, idle

DOCUMENTS = 72_000


def made_up_project(_: object) -> Any:
    """Three classes of random words, whose bigrams are nearly all distinct."""
    from workbench import Corpus
    from workbench.engine.runs.project import Project

    random = np.random.default_rng(0)
    words, labels = random.integers(0, 60_000, (DOCUMENTS, 23)), random.integers(0, 3, DOCUMENTS)
    words[:, :4] = random.integers(0, 40, (DOCUMENTS, 4)) + 18 * labels[:, None]
    texts = [" ".join(f"w{word}" for word in line) for line in words]
    project = Project.start(Corpus.from_texts(texts, labels), (), {})
    project.recipe = project.recipe.with_templates(["words", "bigrams"]).with_settings({"min-count": 1})
    return project


def steps(window: Any, _: str) -> Script:
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QComboBox

    ticks = [time.thread_time()]
    timer = QTimer(window, interval=1)
    timer.timeout.connect(lambda: ticks.append(time.thread_time()))
    timer.start()

    def measured(doing: str, *actions: Any) -> Script:
        ticks[:] = [time.thread_time()]
        for action in actions:
            action()
            yield 0.1
        yield from idle(window)
        print(f"{doing}: {1000 * np.diff(ticks).max():.0f} ms")

    window.state.open_project(made_up_project)
    yield from idle(window)
    print(f"{len(window.state.run.split.train):,} points, {window.state.run.features:,} features")
    tab = window.show_tab("boundary")
    yield from idle(window)
    yield from measured("Draw the points", lambda: tab.findChild(QComboBox, "plot:points").setCurrentIndex(1))
    view = tab.feed.card.figure.plots()[0].vb
    yield from measured("Zoom", *[lambda: view.scaleBy((0.7, 0.7))] * 6)
    tab = window.show_tab("weights")
    yield from idle(window)
    yield from measured("Show the table", lambda: tab.findChild(QComboBox, "plot:show").setCurrentIndex(1))
    bar, header = tab.table.view.verticalScrollBar(), tab.table.view.horizontalHeader()
    yield from measured("Scroll", *[lambda: bar.setValue(bar.value() + 90_000)] * 10)
    yield from measured("Sort by name", lambda: header.sectionClicked.emit(0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"WORKBENCH_{kind}_DIR": home for kind in ("CONFIG", "DATA", "LOG")})
        drive(steps, "")
