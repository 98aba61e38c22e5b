"""The labelling loop: ask for a text, take its label, learn again, and estimate how good the model is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, intersection, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.relabelling import Relabelling, origin_by_hand
from workbench.engine.corpus.splitting.pool import checking_order
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.labelling.estimate import CHECKS_AT_ONCE, Estimate, estimate, estimate_curve
from workbench.engine.labelling.queue import open_rows, upcoming
from workbench.engine.labelling.strategies import STRATEGIES
from workbench.engine.labelling.suggestions import SUGGESTIONS, LabellingData, predict_visible
from workbench.engine.labelling.text_map import TextMap, map_texts
from workbench.engine.labelling.vectors_ahead import next_stage
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.predicting import score_rows
from workbench.engine.model.predictions import Predictions
from workbench.engine.runs.codebook_data import classes_of
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project

_MOST_ALIKE = 30


@dataclass(eq=False)
class Batch:
    """Some texts to go through once, labelled or not, before going back to the strategy's order."""

    title: str
    rows: list[int]
    # By row, what to suggest in place of the model's label.
    hints: Mapping[int, str] = field(default_factory=dict)


class LabellingSession:
    """One person labelling a project. The window and `simulate` both work through this.

    `embedding`, `mapping`, `training`, `ranking` and `estimating` each return slow work, which holds all that
    it needs and so may run on another thread. Its result goes in `ready`, `text_map`, `predictions`, `order`
    and `curve`.
    """

    def __init__(
        self,
        project: Project,
        visible: Rows,
        pool: Rows,
        relabel: Callable[[Relabelling, str], None] | None = None,
        seed: int = 0,
    ) -> None:
        self._seed = seed
        self.project, self.visible, self.pool = project, visible, pool
        self._relabel = relabel or project.relabel
        # The rows that are being asked for blind, and the one of them that was answered last.
        self._asked_blind, self._last_check = set[int](), -1
        # While vectors are being computed, the visible rows that have theirs. The rest get no suggestion.
        self.ready: Rows | None = None
        self.text_map: TextMap | None = None
        self.predictions: Predictions | None = None
        self.late: Predictions | None = None
        # The estimate as the labels grew. The last is the present one.
        self.curve: list[Estimate] = []
        # The rows that were shown before the one in view.
        self.behind: list[int] = []
        self.choose("useful")

    @property
    def corpus(self) -> Corpus:
        return self.project.corpus

    @property
    def experiment(self) -> Experiment:
        """The project's, but one that does not wait for the vectors that are still to come."""
        if self.ready is None:
            return self.project.experiment
        experiment = Experiment(self.corpus, self.project.experiment)
        experiment.ready = self.ready
        return experiment

    @property
    def data(self) -> LabellingData:
        hints, seed = self.batch.hints if self.batch else {}, self.project.recipe.seed
        late = (
            self.late
            if self.late and self.predictions and self.late.model is self.predictions.model
            else None
        )
        return LabellingData(self.corpus, self.visible, self.text_map, self.predictions, seed, hints, late)

    def choose(self, strategy: str) -> None:
        """Start on another order. There is no text to show until `ranking` has been run."""
        self.strategy, self.order = STRATEGIES[strategy], NO_ROWS
        self.row: int | None = None
        self.batch: Batch | None = None
        self.ahead, self.skipped = list[int](), set[int]()

    def embedding(self) -> Callable[[Progress], Rows]:
        done = 0 if self.ready is None else len(self.ready)
        return partial(next_stage, self.project.experiment, self.project.recipe, self.visible, done)

    def mapping(self) -> Callable[[Progress], TextMap]:
        rows = self.visible if self.ready is None else self.ready
        return partial(map_texts, self.project.experiment.cache, self.corpus, self.project.recipe, rows)

    def training(self) -> Callable[[Progress], Predictions | None]:
        return partial(predict_visible, self.experiment, self.project.recipe, self.visible)

    def scoring_late(self, row: int) -> Callable[[Progress], Predictions] | None:
        """For a text that came into view before its vector was ready. The result goes in `late`."""
        found, late = self.predictions, self.data.late
        if (
            found is None
            or self.ready is None
            or row in found.rows
            or row in self.pool
            or (late and row in late.rows)
        ):
            return None
        return partial(score_rows, found.model, found.cache, found.corpus, np.array([row]))

    def ranking(self, argument: str = "") -> Callable[[Progress], Rows]:
        return partial(self.strategy.rank, self.data, argument)

    def estimating(self) -> Callable[[Progress], list[Estimate]]:
        if self.predictions is None:
            return lambda _: []
        return partial(estimate_curve, self.experiment, self.predictions, self.project.labelling_order())

    def query(self, count: int = 1) -> list[int]:
        """The next texts to label. A search offers all that it found, and the others put near copies last."""
        text_map = None if self.strategy.takes == "search" else self.text_map
        return list(islice(upcoming(self.corpus, self.order, text_map, self.skipped), count))

    def update(self, labels: Mapping[int, Answers]) -> None:
        """Record the person's labels, as one step of Undo. Those that were asked for blind are checks."""
        corpus, changes = self.corpus, dict[int, tuple[Answers, str]]()
        last, self._last_check = self._last_check, -1
        for row, answers in labels.items():
            origin = origins.CHECK if row == last or self.is_blind(row) else origin_by_hand(corpus, row)
            same = corpus.learnt_labels(row) == answers and corpus.origin(row) in (*origins.SAMPLED, origin)
            if not same and not (origin == origins.IN_POOL and corpus.learnt_labels(row) == answers):
                changes[row] = answers, origin
            if origin == origins.CHECK:
                self._asked_blind.discard(row)
                self._last_check = row
        for row, (answers, _) in islice(changes.items(), 1):
            self._relabel(Relabelling(changes), f"label {corpus.ids[row]:.30} as {'; '.join(answers):.30}")

    def estimate(self, model: ModelContents, progress: Progress) -> Estimate | None:
        """How a model does on the random checks, or None until there are some."""
        return estimate(self.project.experiment, model, progress)

    def is_blind(self, row: int) -> bool:
        """Whether a label given now is a random check. Only the latest check can be answered again."""
        return row in self._asked_blind or row == self._last_check

    def shows_label(self, row: int) -> bool:
        """Whether a text has a label that may be shown. A blind check hides all but its own answer."""
        return bool(self.corpus.labels[row]) and (
            not self.is_blind(row) or self.corpus.origin(row) == origins.CHECK
        )

    def suggestion(self, row: int) -> str:
        """The person's own label if they have given one, and otherwise the first that a source offers."""
        if self.shows_label(row) and self.corpus.origin(row) in origins.BY_PEOPLE:
            return self.corpus.written(row)
        offers = (source.suggest(self.data, row) for source in SUGGESTIONS)
        return "" if self.is_blind(row) else next(filter(None, offers), "")

    def classes_for(self, row: int, names: list[str]) -> list[str]:
        """Those of the classes that a text could have. Of several target words, each has its own senses."""
        corpus = self.corpus
        if not corpus.tasks:
            return names
        task = corpus.tasks[row]
        senses = classes_of(corpus, task, corpus.labelled[corpus.in_task(task, corpus.labelled)])
        return [name for name in names if name in senses]

    def nearest_labelled(self, row: int, count: int) -> list[int]:
        """The labelled texts most like this one. A blind check gets none, since they would be a hint."""
        if self.text_map is None or self.is_blind(row):
            return []
        own = difference(self.corpus.labelled_by(*origins.BY_PEOPLE), [row])
        if tasks := self.corpus.tasks:
            own = own[self.corpus.in_task(tasks[row], own)]
        return self.text_map.most_like(row, own)[:count].tolist()

    def shortlist(self, row: int, names: list[str], chosen: Answers, most: int) -> list[str]:
        """The classes to offer for a text: `names` in their order if all fit, and otherwise the likeliest."""
        corpus, found = self.corpus, self.predictions
        names = self.classes_for(row, names)
        if len(names) > most and found and not self.is_blind(row) and (at := found.position(row)) is not None:
            likeliest = [name for name in found.ranking(at) if name in corpus.class_counts]
            names = list(dict.fromkeys([*likeliest, *names]))
        names = [name for name in names if name != NONE][:most]
        more = [name for name in chosen if name not in names and name != NONE]
        spare = [name for name in names if name not in chosen][::-1][: max(len(names) + len(more) - most, 0)]
        return [name for name in names if name not in spare] + more

    def advance(self) -> None:
        """Bring the next text into view. `row` is None when there is none."""
        if self.row is not None:
            self.behind.append(self.row)
        if self.batch and not (self.batch.rows or self.ahead):
            self.batch = None
        if self.ahead:
            self.row = self.ahead.pop()
        else:
            self.row = self.batch.rows.pop(0) if self.batch else next(iter(self.query()), None)

    def skip(self) -> None:
        if self.row is not None:
            self.skipped.add(self.row)
            self.advance()

    def revisit(self, row: int) -> None:
        """Show an earlier text. The one in view comes again after it."""
        if self.row is not None and self.row != row:
            self.ahead.append(self.row)
        self.row = row

    def back(self) -> None:
        if self.behind:
            self.revisit(self.behind.pop())

    def go_through(self, title: str, rows: list[int], hints: Mapping[int, str] | None = None) -> None:
        self.batch, self.row, self.ahead = Batch(title, rows, hints or {}), None, []
        self._asked_blind, self._last_check = set(), -1
        self.advance()

    def check(self, count: int = CHECKS_AT_ONCE) -> list[int]:
        """Ask for the next texts of the pool, in its fixed random order, even those that have a label."""
        order = checking_order(self.corpus, self.pool, self._seed)
        rows = order[~np.isin(order, self.corpus.checks)][:count].tolist()
        self.go_through("A random check, with no hint. Label every one, the hard ones too.", list(rows))
        self._asked_blind = set(rows)
        return rows

    def split_class(self, name: str) -> None:
        """Go through a class again. Its checks come too, or they would count the new class as an error."""
        if name in (corpus := self.corpus).classes:
            rows = intersection(corpus.labelled_by(*origins.BY_PEOPLE), union(self.visible, self.pool))
            rows = rows[corpus.in_class(corpus.classes.index(name))[rows]]
            title = f"Splitting “{name:.30}”: Enter keeps a text in it, and N starts a class."
            self.go_through(title, rows.tolist())
            self._asked_blind = set(intersection(rows, corpus.checks).tolist())

    def more_like_this(self) -> None:
        # From a check, it would carry what the pool holds into the training.
        if self.text_map is not None and (at := self.row) is not None and at not in self.pool:
            alike = open_rows(self.corpus, self.text_map.most_like(at))
            rows = [at, *alike[alike != at][:_MOST_ALIKE].tolist()]
            self.go_through("This text, and then those most like it.", rows)
