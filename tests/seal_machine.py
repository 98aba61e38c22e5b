"""Whatever is done, in any order: a sealed text was never listed or learnt from, or an opening is on record.

The oracle knows nothing of the seal. It tells documents by a code in their text, and watches what the
front end lists and what reaches a learner. The engine's test and the window's each bring a front end.
"""

import contextlib
import re
from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.corpus import edits
from workbench.engine.corpus.splitting.splits import Protocol
from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.runs import experiment
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project, save_project, snapshot

SHARES = [(70, 15, 15), (85, 15, 0), (45, 15, 40), (60, 20, 20)]
PROTOCOLS = st.builds(
    Protocol,
    protocol=st.sampled_from(["auto", "hold-out", "k-fold", "k-fold-all", "none"]),
    shares=st.sampled_from(SHARES),
    folds=st.just(2),
    group=st.sampled_from(["", "", "desk"]),
)
# Often the next step comes while work is still under way.
WAIT = st.booleans()
ROWS = st.builds(slice, st.integers(0, 5), st.none(), st.integers(1, 5))


def write_table(path, numbers, spell=str):
    def line(n):
        topic, mood = "" if n % 13 == 0 else "abc"[n % 3], "" if n % 7 == 0 else "xy"[n // 5 % 2]
        return f"{spell(f'body zq{n:03} w{n % 3}')},title zq{n:03},{topic},{mood},d{n % 11}\n"

    path.write_text("body,title,topic,mood,desk\n" + "".join(map(line, numbers)), encoding="utf-8")


def codes(corpus, rows):
    return {re.search(r"zq\d+", corpus.texts[row].lower())[0] for row in rows}


class Steps:
    """Work and its landing wait until they are called for. As on a thread, cancelled work may still run."""

    def __init__(self):
        self.steps, self.wanted = [], {}

    def start(self, key, work, done):
        def land(result):
            if self.wanted.get(key) is run:
                del self.wanted[key]
                done(result)

        def run():
            with contextlib.suppress(WorkbenchError):
                result = work(Progress())
                self.steps.append(lambda: land(result))

        self.wanted[key] = run
        self.steps.append(run)

    def cancel(self, key):
        self.wanted.pop(key, None)

    def finish(self):
        while self.steps:
            self.steps.pop(0)()


class SealMachine(RuleBasedStateMachine):
    def __init__(self, folder, learnt, front_end):
        super().__init__()
        self.folder, self.state = folder, front_end(self.look)
        learnt.clear()
        # Each example is a new user, who has opened no test set yet.
        for log in user_folder("data").glob("openings-*.json"):
            log.unlink()
        self.learnt, self.listed, self.sealed = learnt, set(), set()

    def look(self):
        shown = codes(self.state.corpus, self.state.visible_rows())
        self.listed |= shown
        if self.state.split is not None:
            self.sealed |= codes(self.state.corpus, range(len(self.state.corpus))) - shown

    def wait(self, wait=True):
        if wait:
            self.state.queue.finish()

    def read(self, text, label, protocol):
        path = str(self.folder / "first.csv")
        roles = dict.fromkeys({"body", "title", "topic", "mood"} - {text, label}, "ignored")
        options = ReadOptions(text_column=text, label_column=label, roles=roles)
        project = Project.start(read_corpus([path], options, Progress()), (path,))
        project.recipe = replace(project.recipe.with_learner("naive-bayes"), protocol=protocol)
        self.state.open_project(lambda _: project)

    def edit(self, change, wait):
        with contextlib.suppress(WorkbenchError):
            self.state.edit_corpus(change(self.state.corpus), "an edit")
        self.wait(wait)

    @initialize(careful=st.booleans(), shares=st.sampled_from(SHARES[::3]))
    def start(self, careful, shares):
        """One opening excuses everything after it, so a careful user does nothing that calls for one."""
        self.careful, self.protocol = careful, Protocol(shares=shares, folds=2)
        self.read("body", "topic", self.protocol)
        self.wait()
        assert self.sealed
        assert self.learnt

    @rule(which=st.integers(0, 5))
    def advance(self, which):
        if steps := self.state.queue.steps:
            steps.pop(which % len(steps))()

    @rule(which=st.integers(0, 2), merge=st.booleans(), wait=WAIT)
    def drop_or_merge_a_class(self, which, merge, wait):
        if classes := self.state.corpus.classes:
            name = classes[which % len(classes)]
            if merge:
                self.edit(lambda corpus: edits.rename_classes(corpus, {name: classes[0]}), wait)
            else:
                self.edit(lambda corpus: edits.drop_classes(corpus, [name]), wait)

    @rule(rows=ROWS, label=st.sampled_from([None, "a", "new"]), wait=WAIT)
    def relabel_or_clear(self, rows, label, wait):
        self.edit(lambda corpus: edits.relabel(corpus, self.state.visible_rows()[rows], label), wait)

    @rule(wait=WAIT)
    def add_a_file_that_overlaps(self, wait):
        # Its titles, if those are the texts, since nothing ties another file's bodies to them.
        text = "title" if self.state.corpus.texts[0].startswith("title") else "body"
        options = ReadOptions(text_column=text, label_column="topic")
        added = read_corpus([str(self.folder / "second.csv")], options, Progress())
        self.edit(lambda corpus: edits.add_documents(corpus, added), wait)

    @rule(back=st.booleans(), wait=WAIT)
    def undo_or_redo(self, back, wait):
        self.state.step_edits(back)
        self.wait(wait)

    @rule(text=st.sampled_from(["body", "title"]), label=st.sampled_from(["topic", "mood"]), wait=WAIT)
    def read_again(self, text, label, wait):
        if "open" not in self.state.queue.wanted:
            self.read(text, label, self.protocol if self.careful else Protocol(folds=2))
            self.wait(wait)

    @rule(seed=st.integers(0, 3), method=st.sampled_from(["auto", "hold-out", "k-fold"]), wait=WAIT)
    def change_the_seed_and_the_dev_part(self, seed, method, wait):
        protocol = self.state.recipe.protocol
        protocol = replace(protocol, protocol=method) if protocol.seals else protocol
        self.state.set_recipe(replace(self.state.recipe, seed=seed, protocol=protocol))
        self.wait(wait)

    @precondition(lambda self: not self.careful)
    @rule(protocol=PROTOCOLS, wait=WAIT)
    def change_the_protocol(self, protocol, wait):
        self.state.set_recipe(replace(self.state.recipe, protocol=protocol))
        self.wait(wait)

    @precondition(lambda self: not self.careful and self.state.run and len(self.state.run.split.test))
    @rule(wait=WAIT)
    def open_the_test_set(self, wait):
        self.state.open_test(self.state.record)
        self.wait(wait)

    @rule(which=st.integers(0, 9), wait=WAIT)
    def restore_a_run(self, which, wait):
        if records := self.state.project.records:
            self.state.restore(records[which % len(records)])
            self.wait(wait)

    @rule()
    def save_and_open(self):
        # What an older file does not hold, it cannot know: so no work is left under way.
        self.wait()
        path = self.folder / "saved.wbproject"
        path.unlink(missing_ok=True)
        save_project(snapshot(self.state.project), path, Progress(), compressed=False)
        project, _ = load_project(path, Progress())
        assert len(project.openings) == len(self.state.project.openings)
        self.state.open_project(lambda _: project)
        self.wait()

    @invariant()
    def a_sealed_text_is_unseen_or_an_opening_is_on_record(self):
        self.look()
        assert self.state.project.openings or not self.sealed & (self.listed | self.learnt)

    @invariant()
    def a_careful_user_has_no_opening(self):
        assert not (self.careful and self.state.project.openings)

    def teardown(self):
        try:
            if self.state.project:
                self.wait()
                self.a_sealed_text_is_unseen_or_an_opening_is_on_record()
                self.a_careful_user_has_no_opening()
        finally:
            self.state.close()


def check_seal(front_end, examples, folder, monkeypatch):
    """`front_end(look)` makes an object with `AppState`'s methods, a `queue` of `Steps` and `close`."""
    learnt, fit_task = set(), experiment.fit_task

    def watched(cache, corpus, recipe, rows, *rest):
        learnt.update(codes(corpus, rows))
        return fit_task(cache, corpus, recipe, rows, *rest)

    monkeypatch.setattr(experiment, "fit_task", watched)
    write_table(folder / "first.csv", [*range(48), *range(0, 48, 9)])
    write_table(folder / "second.csv", range(20, 60), str.upper)
    run_state_machine_as_test(
        lambda: SealMachine(folder, learnt, front_end),
        settings=settings(
            max_examples=examples,
            stateful_step_count=15,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
