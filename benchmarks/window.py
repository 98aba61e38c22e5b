"""Drives the real window and prints how quickly it answers.

    python benchmarks/window.py SERVE_POS NEWSGROUPS [MEASURE...]

It needs a display; on a server, put `xvfb-run -a` before it. Each measure runs in a process of its own.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from typing import Any

from window_pauses import pauses, write_inputs
from window_steps import Script, accepted, idle, opened, report

REPEATS, PAUSE_REPEATS = 5, 3


def paint(window: Any, _: str) -> Script:
    # Qt paints a window as it exposes it.
    yield window.windowHandle().isExposed
    report(at=time.time())


def result(window: Any, path: str) -> Script:
    window.open([path])
    yield lambda: window.state.run
    window.repaint()
    scored = time.time()
    yield lambda: window.navigation._early_home is None
    yield lambda: not window.state.jobs.busy
    report(at=scored, plots=time.time() - scored)
    # Lets the rest of the kernels compile, so that a later launch finds them.
    yield lambda: window.state.warm_up.finished


def toggle(window: Any, path: str) -> Script:
    from PySide6.QtWidgets import QCheckBox

    yield from opened(window, path)
    state, seconds, landed = window.state, [], []
    state.run_changed.connect(lambda: landed.append(time.perf_counter()))
    for name in state.recipe.template_names:
        for timed in (True, False):
            landed.clear()
            start = time.perf_counter()
            window.findChild(QCheckBox, f"template:{name}").click()
            yield lambda: landed
            # Switching back on finds a remembered model, which would flatter us.
            if timed:
                seconds.append(landed[0] - start)
            yield from idle(window)
    report(ours=statistics.median(seconds), theirs=refit_with_scikit_learn(state.run))


def refit_with_scikit_learn(run: Any) -> float:
    """Fit and score a pipeline that is handed our features ready-made, so that it extracts nothing."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from workbench.engine.base.progress import Progress

    recipe = run.recipe.with_learner("naive-bayes")
    space, counts = run.experiment.dataset(recipe, run.corpus.labelled, Progress())
    names = space.names(range(space.size))
    lists = [
        [
            names[column]
            for column, count in zip(row.indices, row.data, strict=True)
            for _ in range(int(count))
        ]
        for row in counts.X
    ]
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        pipeline = make_pipeline(TfidfVectorizer(analyzer=list, sublinear_tf=True), LinearSVC())
        pipeline.fit([lists[row] for row in run.split.train], run.corpus.y[run.split.train])
        pipeline.predict([lists[row] for row in run.split.dev])
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def cancels(window: Any, path: str) -> Script:
    from workbench.engine.learners import learners_for

    state, longest = window.state, {}

    def working() -> bool:
        return any(thread.name == "workbench-job" for thread in threading.enumerate())

    def cancelled(
        name: str, start: Callable[[], object], delays: tuple[float, ...] = (0.3, 0.9, 2.0)
    ) -> Script:
        for delay in delays:
            start()
            yield delay
            began = time.perf_counter()
            state.cancel()
            yield lambda: not working()
            longest[name] = max(longest.get(name, 0), time.perf_counter() - began)

    yield lambda: not working()
    yield 2.0
    yield from cancelled("open", lambda: window.open([path]))
    window.show_tab("documents")
    yield from opened(window, path)
    state.set_live(False)
    usual = state.recipe
    for number, name in enumerate([each.name for each in learners_for(state.corpus)], 1):
        state.set_recipe(usual.with_learner(name).with_settings({"min-count": 1 + number % 2}))
        yield from cancelled(name, state.train)
    state.set_recipe(usual.with_templates(["char-ngrams", "trigrams"]))
    yield from cancelled("features", state.train)
    state.restore(state.project.records[0])
    for tab in ("overview", "curves", "boundary", "errors"):
        yield from cancelled(tab, lambda tab=tab: (window.show_tab(tab), state.run_changed.emit()))
    window.show_tab("documents")
    for action in ("train-all", "tune"):
        yield from cancelled(action, lambda action=action: accepted(window, action))
    report(**longest)


def many_runs(window: Any, path: str) -> Script:
    import psutil

    yield from opened(window, path)
    state, megabytes = window.state, {}
    for number in range(2, 201):
        state.change_recipe(
            lambda old, number=number: old.with_settings({"C": 1 + number / 100, "min-count": 1 + number % 3})
        )
        yield lambda number=number: len(state.project.records) == number
        yield 0.1
        if number % 50 == 0:
            megabytes[str(number)] = psutil.Process().memory_info().rss / 1e6
    report(**megabytes)


def next_text(window: Any, path: str) -> Script:
    """From a key to the next text painted, while the model retrains. The texts are 100,000 lines of posts."""
    from pathlib import Path

    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    posts = (file.read_text("latin-1") for file in sorted(Path(path).rglob("*")) if file.is_file())
    lines = dict.fromkeys(line for post in posts for line in post.splitlines() if len(line.split()) > 8)
    sheet = Path(os.environ["WORKBENCH_DATA_DIR"], "lines.jsonl")
    sheet.write_text("".join(json.dumps({"text": line}) + "\n" for line in list(lines)[:100_000]))
    window.open([str(sheet)])
    yield lambda: window.state.project
    tab, seconds = window.show_tab("one_by_one"), []
    # Vectors go on being computed behind the labelling.
    yield lambda: tab.row is not None
    for name in "abcd":
        tab.give(name)
    for number in range(200):
        start = time.perf_counter()
        QTest.keyClick(tab, Qt.Key(Qt.Key.Key_1 + number % 4))
        tab.card.repaint()
        seconds.append(time.perf_counter() - start)
        yield 0.3
    assert (len(window.state.corpus), len(window.state.corpus.labelled)) == (100_000, 204)
    report(median=statistics.median(seconds), **{"95th percentile": sorted(seconds)[189]}, worst=max(seconds))


def codebook_edit(window: Any, path: str) -> Script:
    """Processor time from a pause in typing a description to the new counts, on Banking77's 10,003 texts."""
    from pathlib import Path

    import workbench
    from workbench.engine.reading.codebooks import parse_codebook

    truth = workbench.read(path)
    sheet = Path(os.environ["WORKBENCH_DATA_DIR"], "texts.jsonl")
    sheet.write_text("".join(json.dumps({"text": text}) + "\n" for text in truth.texts))
    window.open([str(sheet)])
    yield lambda: window.state.project
    tab, found = window.tab("codebook"), {}
    for classes, labels in ((10, 0), (77, 0), (77, 100), (77, 770)):
        tab.take(parse_codebook("\n".join(truth.classes[:classes])))
        yield from idle(window)
        rows = tab.labelling.visible[:: 9000 // max(labels, 1)][:labels].tolist()
        tab.labelling.session.update({row: truth.labels[row] for row in rows})
        yield from idle(window)
        seconds = []
        for word in ("late", "lost", "new", "old", "twice"):
            start, before = time.process_time(), tab.effect
            tab.editor.description.setPlainText(f"a refund that is {word} {labels + classes}")
            tab.editor.finish()
            yield lambda before=before: tab.effect is not before
            seconds.append(time.process_time() - start)
            yield from idle(window)
        found[f"{classes} classes, {labels} labels"] = statistics.median(seconds)
    report(**found)


def drive(script: Callable[[Any, str], Script], path: str) -> None:
    """Start the app as the `workbench` command does, and play a script on its window."""
    from workbench.gui.shell import app

    def play(window: Any, steps: Script, awaited: Callable[[], object]) -> None:
        from PySide6.QtCore import QTimer

        if not awaited():
            QTimer.singleShot(5, lambda: play(window, steps, awaited))
        elif (step := next(steps, None)) is None:
            window.services.close_guard.may_close = lambda: True
            window.close()
        elif callable(step):
            play(window, steps, step)
        else:
            QTimer.singleShot(int(1000 * step), lambda: play(window, steps, lambda: True))

    def application_with_script(commands: Any) -> Any:
        from PySide6.QtCore import QTimer

        def begin() -> None:
            # The window would only apologise, and the script would wait for ever.
            sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
            window = next(each for each in made.topLevelWidgets() if each.inherits("QMainWindow"))
            play(window, script(window, path), lambda: True)

        made = application(commands)
        QTimer.singleShot(0, made, begin)
        return made

    application, app._application = app._application, application_with_script
    app.launch([], ())


def measure(script: Callable[[Any, str], Script], path: str, cache: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        folders = {f"WORKBENCH_{kind}_DIR": home for kind in ("CONFIG", "DATA", "LOG")}
        command = [sys.executable, __file__, "--drive", script.__name__, path]
        environment = os.environ | folders | {"WORKBENCH_CACHE_DIR": cache}
        start = time.time()
        figures = json.loads(
            subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
        )
    return figures | {"seconds": figures["at"] - start} if "at" in figures else figures


def bare_import() -> float:
    start = time.time()
    program = "import time, PySide6.QtWidgets, pyqtgraph; print(time.time())"
    return (
        float(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout) - start
    )


def worst(figures: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {1000 * figures[name]:.0f} ms" for name in sorted(figures, key=figures.get)[::-1][:6]
    )


def main(serve: str, newsgroups: str, *only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cache = os.environ.get("WORKBENCH_CACHE_DIR", scratch)
        banking = os.path.join(os.path.dirname(serve), "..", "banking77", "train.csv")

        def launches(script: Callable[[Any, str], Script], repeats: int, folder: str = cache) -> str:
            # Each launch is paired with an import, since a machine's speed drifts.
            runs = [measure(script, "sample:spam", folder) | {"bare": bare_import()} for _ in range(repeats)]
            seconds, bare, plots = (
                statistics.median(run.get(key, 0) for run in runs) for key in ("seconds", "bare", "plots")
            )
            later = f", and its plots {plots:.2f} s later" if plots else ""
            return f"{seconds:.2f} s against {bare:.2f} s: {seconds / bare:.1f} times the import{later}"

        def toggles() -> str:
            runs = [measure(toggle, serve, cache) for _ in range(REPEATS)]
            ours, theirs = (1000 * statistics.median(run[key] for run in runs) for key in ("ours", "theirs"))
            ratios = sorted(run["theirs"] / run["ours"] for run in runs)
            return (
                f"{ours:.0f} ms against {theirs:.0f} ms: {statistics.median(ratios):.1f} times as fast "
                f"({ratios[0]:.1f} to {ratios[-1]:.1f})"
            )

        def memory() -> str:
            return ", ".join(
                f"{size:.0f} MB at run {run}" for run, size in measure(many_runs, serve, cache).items()
            )

        def longest_pauses(path: str) -> str:
            write_inputs(path, os.environ.setdefault("PAUSES_INPUTS", os.path.join(scratch, "inputs")))
            runs = [measure(pauses, path, cache) for _ in range(PAUSE_REPEATS)]
            longest = sorted(1000 * max(run.values()) for run in runs)
            medians = {name: statistics.median(run.get(name, 0) for run in runs) for name in runs[0]}
            over = sum(seconds > 0.05 for seconds in medians.values())
            return (
                f"{statistics.median(longest):.0f} ms ({longest[0]:.0f} to {longest[-1]:.0f}). "
                f"Of {len(medians)} steps, {over} have a median above 50 ms. The longest: {worst(medians)}"
            )

        rows = {
            "first": ("First launch ever, to a sample's result", lambda: launches(result, 1, scratch)),
            "later": ("A later launch, to a sample's result", lambda: launches(result, REPEATS)),
            "paint": ("Launch to a painted window", lambda: launches(paint, REPEATS)),
            "toggle": ("A toggle on serve.pos, to the new score", toggles),
            "pauses": ("The longest pause, on 20 Newsgroups", lambda: longest_pauses(newsgroups)),
            "pauses-77": ("The longest pause, on Banking77", lambda: longest_pauses(banking)),
            "cancels": ("Slowest cancels", lambda: worst(measure(cancels, newsgroups, cache))),
            "label": ("The next text to label", lambda: worst(measure(next_text, newsgroups, cache))),
            "codebook": ("An edit of the codebook", lambda: worst(measure(codebook_edit, banking, cache))),
            "memory": ("Memory over 200 runs", memory),
        }
        print("| Measure | Result |\n|---|---|")
        for name in only or rows:
            print(f"| {rows[name][0]} | {rows[name][1]()} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--drive"]:
        drive(globals()[sys.argv[2]], sys.argv[3])
    elif len(sys.argv) < 3:
        sys.exit(__doc__)
    else:
        main(*sys.argv[1:])
