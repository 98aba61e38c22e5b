"""The seal's state machine on the engine alone."""

from functools import partial

import pytest

from tests.seal_machine import Steps, check_seal
from workbench.engine.runs.run import run_recipe


class FrontEnd:
    """The least that a front end does with a project: it draws a split and trains after every change."""

    def __init__(self, look):
        self.queue, self.look = Steps(), look
        self.project = self.split = self.record = None

    corpus = property(lambda self: self.project.corpus)
    recipe = property(lambda self: self.project.recipe)
    run = property(lambda self: self.record and self.record.run)

    def visible_rows(self):
        return [] if self.split is None else self.project.visible_rows(self.split, self.run)

    def show(self, **changed):
        vars(self).update(changed)
        self.look()

    def open_project(self, make):
        earlier = self.project

        def work(progress):
            project = make(progress)
            if reread := earlier and project.rereads(earlier):
                project.seal.keep_parts(earlier.seal, earlier.as_read.corpus, project.corpus, progress)
            return project, project.experiment.split(project.recipe, progress), reread

        def adopt(project, split, reread):
            self.queue.cancel("train")
            self.queue.cancel("split")
            if reread:
                project.seal.remember(earlier.seal)
            self.show(project=project, split=split, record=project.records[-1] if project.records else None)
            if not project.records:
                self.train()

        self.queue.start("open", work, lambda made: adopt(*made))

    def train(self):
        work = partial(run_recipe, self.project.experiment, self.recipe)
        self.queue.start("train", work, lambda run: self.show(record=self.project.add(run)))

    def changed(self, before):
        self.show(split=self.split if self.corpus.ids is before.ids else None)
        work = partial(self.project.experiment.split, self.recipe)
        self.queue.start("split", work, lambda split: self.show(split=split))
        self.train()

    def edit_corpus(self, corpus, description):
        before = self.corpus
        self.project.edit(corpus, description)
        self.changed(before)

    def step_edits(self, back):
        if self.project.undo if back else self.project.redo:
            before = self.corpus
            self.project.step(back)
            self.changed(before)

    def set_recipe(self, recipe):
        if recipe != self.recipe:
            self.project.recipe = recipe
            self.changed(self.corpus)

    def restore(self, record):
        self.set_recipe(record.run.recipe)
        if record.run.corpus is self.corpus:
            self.queue.cancel("train")
            self.show(record=record)

    def open_test(self, record):
        project, chosen = self.project, record.run

        def landed(run):
            if project is self.project:
                self.show(record=project.add_test_run(run, record))

        work = partial(run_recipe, chosen.experiment, chosen.recipe, split=chosen.split.opened())
        self.queue.start("test", work, landed)

    def close(self):
        pass


@pytest.mark.slow
def test_no_sequence_of_steps_breaks_the_seal_uncounted(tmp_path, monkeypatch):
    check_seal(FrontEnd, 60, tmp_path, monkeypatch)
