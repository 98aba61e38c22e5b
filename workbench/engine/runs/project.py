"""A corpus with its edits and every run made on it: what the window shows and a project file holds."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import CHOSEN, IN_POOL, SAMPLED
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.engine.corpus.splitting.seal import Opening, Seal
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.model.codebook_recipe import with_codebook_learner
from workbench.engine.model.recipe import DEFAULT_LEARNER, Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.batch import FileBatch
from workbench.engine.runs.experiment import Experiment, check_classes
from workbench.engine.runs.run import Run
from workbench.engine.runs.worksheet import HandWeight, Worksheet


@dataclass(eq=False)
class RunRecord:
    """A run in the list of runs."""

    number: int
    # What changed since the run before.
    title: str
    run: Run
    note: str = ""


@dataclass(frozen=True, eq=False)
class Revision:
    """What Undo or Redo leads to: a whole corpus, or just the change of labels that gives it."""

    edit: str
    experiment: Experiment | None
    relabelling: Relabelling | None = None


@dataclass(eq=False)
class Project:
    experiment: Experiment
    recipe: Recipe
    records: list[RunRecord] = field(default_factory=list)
    pinned: RunRecord | None = None
    seal: Seal = field(default_factory=Seal)
    undo: list[Revision] = field(default_factory=list)
    redo: list[Revision] = field(default_factory=list)
    # The paths that the corpus was read from, and the reading options that were given.
    sources: tuple[str, ...] = ()
    reading: dict[str, object] = field(default_factory=dict)
    # A lesson's corpus has no source, but unlike a typed one it can be had again.
    built_in: bool = False
    # Of each file that it was opened from or saved as, which a save may replace. A snapshot shares the set.
    stamps: set[str | None] = field(default_factory=set)
    # Edits, undoings and redoings so far.
    steps: int = 0
    # The files that Apply has labelled, in the order in which they came.
    batches: tuple[FileBatch, ...] = ()
    # The lessons that are answered here. The last is the one that was worked on last.
    worksheets: tuple[Worksheet, ...] = ()
    # The weights that were set by hand, for each target word.
    hand_weights: Mapping[str, tuple[HandWeight, ...]] = field(default_factory=dict)
    # Set by handing in: the student's name, and by name the template files that the pinned run needs.
    student: str = ""
    template_code: Mapping[str, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for experiment in self.experiments:
            # A snapshot shares its experiments, which go on answering to the project's own seal.
            experiment.seal = experiment.seal or self.seal

    @classmethod
    def start(
        cls,
        corpus: Corpus,
        sources: tuple[str, ...] = (),
        reading: dict[str, object] | None = None,
        progress: Progress | None = None,
    ) -> "Project":
        """A new project with the default recipe, or a refusal if nothing could be learnt from the corpus."""
        if not (unlabelled := wants_labels(corpus)):
            check_classes(corpus)
        if corpus.has_text and all(not text or text.isspace() for text in corpus.texts):
            raise WorkbenchError(f"Every text of {corpus.name} is empty. Choose another column as the text.")
        project = cls(Experiment(corpus), Recipe.default(corpus), sources=sources, reading=reading or {})
        if unlabelled or corpus.origins:
            project.seal.reserve_pool(corpus, progress or Progress())
        return project

    @property
    def being_labelled(self) -> bool:
        """Whether the project should open in Label: it needs labels, or labelling was the last thing done."""
        if self.records and self.records[-1].run.corpus is self.corpus:
            return False
        return self.seal.has_pool and (wants_labels(self.corpus) or self.corpus.origins is not None)

    @property
    def corpus(self) -> Corpus:
        return self.experiment.corpus

    @property
    def experiments(self) -> list[Experiment]:
        """Each revision of the corpus that is still needed, the present one first."""
        used = [self.experiment, *(each.run.experiment for each in self.records)]
        kept = (each.experiment for each in (*self.undo, *self.redo) if each.experiment)
        return list(dict.fromkeys([*used, *kept]))

    @property
    def as_read(self) -> Experiment:
        """The earliest revision that is kept whole. It has the texts as they were read."""
        return next((each.experiment for each in self.undo if each.experiment), self.experiment)

    @property
    def openings(self) -> list[Opening]:
        return self.seal.openings

    @property
    def edited_labels(self) -> int:
        """How many documents came with a label, and now have another or none."""
        first, changes = self.corpus, dict[int, Answers]()
        for revision in reversed(self.undo):
            if revision.experiment:
                first, changes = revision.experiment.corpus, {}
            elif revision.relabelling:
                changes |= {row: answers for row, (answers, _) in revision.relabelling.changes.items()}
        came_with = {name: changes.get(row, first.labels[row]) for row, name in enumerate(first.ids)}
        return sum(
            set(before) != set(now)
            for name, now in zip(self.corpus.ids, self.corpus.labels, strict=True)
            if (before := came_with.get(name))
        )

    @property
    def own_worksheet(self) -> Worksheet | None:
        return next((each for each in self.worksheets if each.own), None)

    def keep(self, worksheet: Worksheet) -> None:
        """In place of any earlier worksheet on the same lesson."""
        self.worksheets = (*(each for each in self.worksheets if each.lesson != worksheet.lesson), worksheet)

    def visible_rows(self, split: Split, in_view: Run | None) -> Rows:
        """The unsealed rows of the present corpus. A run that opened the test set shows them all."""
        opened = in_view is not None and in_view.split.scores_test and in_view.corpus is self.corpus
        return (
            np.delete(np.arange(len(self.corpus)), split.pool) if opened else split.visible(len(self.corpus))
        )

    def rereads(self, earlier: "Project") -> bool:
        """Whether this is a new project on the files of another, and perhaps on more."""
        ours, theirs = (
            {os.path.realpath(os.path.expanduser(source)) for source in each.sources}
            for each in (self, earlier)
        )
        if self.records or len(self.seal.seen) or not ours & theirs:
            return False
        # Another set of files that brings its own test part is another experiment.
        return ours == theirs or "test" not in (self.corpus.parts or ())

    def add(self, run: Run, title: str = "") -> RunRecord:
        record = RunRecord(len(self.records) + 1, title or self._what_changed(run), run)
        self.records.append(record)
        self.seal.latest_run = record.number
        self.seal.admit(run.corpus, run.split, Progress())
        return record

    def add_test_run(self, run: Run, chosen: RunRecord) -> RunRecord:
        """Add the run that scored `chosen` on its sealed part, and count the opening."""
        self.seal.count_opening(chosen.number)
        return self.add(run, f"test set opened for run {chosen.number}")

    def _what_changed(self, run: Run) -> str:
        earlier = next((each.run for each in reversed(self.records) if not each.run.split.scores_test), None)
        if earlier is None:
            return run.recipe.describe()
        changes = run.recipe.changes_from(earlier.recipe)
        if run.experiment is not earlier.experiment:
            made = [each.edit for each in self.undo[-1:] if each.experiment is earlier.experiment]
            undone = [
                f"undo: {each.edit}" for each in self.redo[-1:] if each.experiment is earlier.experiment
            ]
            more = len(run.corpus.learnable) - len(earlier.corpus.learnable)
            if more > 1 and self.undo and self.undo[-1].relabelling:
                made = [f"{more:,} more labels"]
            changes = [*(made or undone or ["corpus edited"]), *changes]
        return "; ".join(changes) or "the same again"

    def edit(self, corpus: Corpus, description: str) -> None:
        self.undo.append(Revision(description, self.experiment))
        self.redo.clear()
        self._switch(Experiment(corpus, self.experiment))

    def relabel(self, change: Relabelling, description: str) -> None:
        change = self.with_pool_marked(change)
        back, last = self._way_back(change, description), self.undo[-1] if self.undo else None
        # A description is saved at every pause in the typing, and is still one step of Undo.
        typing = change.codebook is not None and not (change.changes or self.redo or back.experiment)
        if not (typing and last and last.relabelling and last.edit == description):
            self.undo.append(back)
        self.redo.clear()
        self._switch(Experiment(change.applied(self.corpus), self.experiment))

    def with_pool_marked(self, change: Relabelling) -> Relabelling:
        """A person's label for a text of the pool is kept, but must never be learnt from or scored."""
        rows = [row for row, (_, origin) in change.changes.items() if origin in CHOSEN]
        if not (rows and self.seal.has_pool):
            return change
        pooled = compress(rows, self.seal.in_pool(fingerprints(self.corpus, Progress())[rows]))
        marked = {row: (change.changes[row][0], IN_POOL) for row in pooled}
        return replace(change, changes={**change.changes, **marked})

    def _way_back(self, change: Relabelling | None, description: str) -> Revision:
        if change is None:
            return Revision(description, self.experiment)
        has_run = any(each.run.experiment is self.experiment for each in self.records)
        return Revision(description, self.experiment if has_run else None, change.inverse(self.corpus))

    def step(self, back: bool) -> None:
        """Undo or redo one edit."""
        source, other = (self.undo, self.redo) if back else (self.redo, self.undo)
        revision = source.pop()
        other.append(self._way_back(revision.relabelling, revision.edit))
        if revision.experiment:
            self._switch(revision.experiment)
        elif revision.relabelling:
            self._switch(Experiment(revision.relabelling.applied(self.corpus), self.experiment))

    def labelling_order(self) -> list[int]:
        """The relabelled rows, by their first change, back to the last edit that moved rows."""
        changes = []
        for each in reversed(self.undo):
            if each.relabelling:
                changes.append(each.relabelling.changes)
            elif each.experiment and each.experiment.corpus.ids is not self.corpus.ids:
                break
        return list(dict.fromkeys(row for some in reversed(changes) for row in some))

    def _starts_from_codebook(self, edited: Corpus) -> bool:
        """A first codebook is learnt from, unless the user chose a learner or most texts came labelled."""
        first = bool(edited.codebook) and not self.corpus.codebook and edited.has_standalone_texts
        few_labels = self.seal.has_pool and 2 * len(edited.labelled_by(*SAMPLED)) < len(edited)
        return first and few_labels and self.recipe.learner.name == DEFAULT_LEARNER

    def _switch(self, experiment: Experiment) -> None:
        if experiment.corpus.kind != self.corpus.kind:
            self.recipe = self.recipe.with_templates(Recipe.default(experiment.corpus).templates)
        if self.recipe.learner.refusal(experiment.corpus):
            self.recipe = self.recipe.with_learner(Recipe.default(experiment.corpus).learner)
        if self._starts_from_codebook(experiment.corpus):
            self.recipe = with_codebook_learner(self.recipe, experiment.corpus)
        if experiment.corpus.order != self.corpus.order:
            self.recipe = self.recipe.with_settings({"order": experiment.corpus.order})
        if own := self.recipe.decision.own_thresholds():
            labels = scheme_for(experiment.corpus).facets(experiment.corpus.classes)
            kept = [f"{name}={cut}" for name, cut in own.items() if name in labels]
            self.recipe = self.recipe.with_settings({"thresholds": kept})
        offered = scheme_for(experiment.corpus, self.recipe.decision).metrics(experiment.corpus.classes)
        if self.recipe.decision.main_score not in (each.name for each in offered):
            self.recipe = self.recipe.with_settings({"main-score": "auto"})
        self.steps += 1
        self.experiment.release(experiment)
        self.experiment = experiment
