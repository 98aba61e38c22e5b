"""A corpus with its edits and every run made on it: what the window shows and a project file holds."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment, check_classes
from workbench.engine.runs.run import Run


@dataclass(eq=False)
class Record:
    """A run in the list of runs."""

    number: int
    # What changed since the run before.
    title: str
    run: Run
    note: str = ""


@dataclass(frozen=True)
class Opening:
    """One look at the sealed test part."""

    # The number of the run that was chosen, and the time in ISO 8601.
    run: int
    when: str
    # How it was seen, when not by scoring a run.
    how: str = ""


@dataclass(frozen=True, eq=False)
class Revision:
    """The corpus on the other side of an edit."""

    edit: str
    experiment: Experiment


@dataclass(eq=False)
class Project:
    experiment: Experiment
    recipe: Recipe
    records: list[Record] = field(default_factory=list)
    pinned: Record | None = None
    openings: list[Opening] = field(default_factory=list)
    undo: list[Revision] = field(default_factory=list)
    redo: list[Revision] = field(default_factory=list)
    # The paths that the corpus was read from, and the reading options that were given.
    sources: tuple[str, ...] = ()
    reading: dict[str, object] = field(default_factory=dict)
    # A lesson's corpus has no source, but unlike a typed one it can be had again.
    built_in: bool = False

    @classmethod
    def start(
        cls, corpus: Corpus, sources: tuple[str, ...] = (), reading: dict[str, object] | None = None
    ) -> "Project":
        """A new project with the default recipe, or a refusal if nothing could be learnt from the corpus."""
        check_classes(corpus)
        if corpus.has_text and all(not text or text.isspace() for text in corpus.texts):
            raise WorkbenchError(f"Every text of {corpus.name} is empty. Choose another column as the text.")
        return cls(Experiment(corpus), Recipe.default(corpus), sources=sources, reading=reading or {})

    @property
    def corpus(self) -> Corpus:
        return self.experiment.corpus

    def add(self, run: Run, title: str = "") -> Record:
        record = Record(len(self.records) + 1, title or self._what_changed(run), run)
        self.records.append(record)
        return record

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
            changes = [*(made or undone or ["corpus edited"]), *changes]
        return "; ".join(changes) or "the same again"

    def count_opening(self, run: int, how: str = "") -> None:
        self.openings.append(Opening(run, datetime.now(UTC).isoformat(timespec="seconds"), how))

    def edit(self, corpus: Corpus, description: str) -> None:
        if len(corpus) < len(self.corpus):
            corpus = self._with_the_same_seal(corpus)
        self.undo.append(Revision(description, self.experiment))
        self.redo.clear()
        self._switch(Experiment(corpus, self.experiment))

    def _with_the_same_seal(self, smaller: Corpus) -> Corpus:
        """A new draw from fewer documents would unseal some, so the test part becomes the corpus's own."""
        sealed = self.experiment.split(self.recipe, Progress()).sealed
        if sealed is None or not len(sealed):
            return smaller
        names = {self.corpus.ids[row] for row in sealed.tolist()}
        parts = zip(smaller.ids, smaller.parts or ["train"] * len(smaller), strict=True)
        return replace(smaller, parts=["test" if name in names else part for name, part in parts])

    def step(self, back: bool) -> None:
        """Undo or redo one edit."""
        source, other = (self.undo, self.redo) if back else (self.redo, self.undo)
        revision = source.pop()
        other.append(Revision(revision.edit, self.experiment))
        self._switch(revision.experiment)

    def _switch(self, experiment: Experiment) -> None:
        if experiment.corpus.kind != self.corpus.kind:
            self.recipe = self.recipe.with_templates(Recipe.default(experiment.corpus).templates)
        self.experiment.release(experiment)
        self.experiment = experiment
