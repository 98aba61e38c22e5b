"""Everything that the playground shows. Its widgets hold nothing of their own."""

import math
from collections import deque
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import show_value
from workbench.engine.teaching.drawings import KeptDrawing
from workbench.engine.teaching.lessons import Lesson, PointLesson
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.sources import corpus_points, numeric_columns
from workbench.engine.teaching.playground.training import Setup, Training, train
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.playground.latest import LatestJob
from workbench.gui.widgets.basic import delayed
from workbench.plots.playground.views import VIEWS

CORPUS, LESSON = "corpus", "lesson"
FIRST_PRESET = "outlier"
_MOST_UNDONE = 200
_SAVE_MS = 300
# Playing takes about this long, within these limits for one step.
_PLAY_MS, _QUICKEST_MS, _SLOWEST_MS = 10_000, 50, 900


def _usual_views(setup: Setup) -> list[str]:
    return ["units", "hidden"] if "hidden layer" in setup.learner.shows else ["training", "losses"]


class PlaygroundState(QObject):
    """A side is 0 for the first learner and 1 for the one beside it."""

    points_changed = Signal()
    # The user has changed the points. It gives them, or None if there is nothing of the user's to keep.
    drawn = Signal(object)
    # A drawing has been added to those that are kept, or taken from them.
    drawings_changed = Signal()
    # The source, the brush, a set-up, the views or whether two learners are shown.
    choices_changed = Signal()
    # A side's training or its problem, or the step in view.
    side_changed = Signal(int)
    playing_changed = Signal()

    def __init__(self, app: AppState, parent: QObject) -> None:
        super().__init__(parent)
        self.app = app
        # The name of a preset or a drawing, or CORPUS. `columns` are the corpus's, or none for its SVD.
        self.source = FIRST_PRESET
        self.columns: tuple[str, ...] = ()
        # Those of the last lesson that brought its own, for the source LESSON.
        self.lesson_points: Points | None = None
        self.points = self._loaded = PRESETS[FIRST_PRESET].points()
        self.earlier: deque[Points] = deque(maxlen=_MOST_UNDONE)
        # Where the present changes are kept. A drawing that is opened again stays as it was.
        self._drawing: KeptDrawing | None = None
        self._save_soon = delayed(self, _SAVE_MS, self._save_drawing)
        # The label that a click adds, or None to erase.
        self.brush: int | None = 0
        self.brush_held = False
        self.setups = [Setup.of("svm"), Setup.of("maxent")]
        self.comparing = False
        self.views = _usual_views(self.setups[0])
        self.trainings: list[Training | None] = [None, None]
        self.problems = ["", ""]
        # None follows the end of training.
        self.step: int | None = None
        self._pressed = 0
        self._trainers = [
            LatestJob(app.jobs, "Training in the playground", partial(self._show, side, None), self)
            for side in (0, 1)
        ]
        self._reader = LatestJob(app.jobs, "Placing the corpus in 2D", self._cannot_read, self)
        self._read_from: tuple[object, ...] = ()
        self._player = QTimer(self)
        self._player.timeout.connect(self._advance)
        self._retrain()

    @property
    def sides(self) -> range:
        return range(1 + self.comparing)

    @property
    def edited(self) -> bool:
        return self.points is not self._loaded

    @property
    def focus(self) -> int | None:
        """The point last pressed, while a view shows one."""
        shown = not self.comparing and any(VIEWS[name].pointwise for name in self.views)
        return min(self._pressed, len(self.points) - 1) if shown and len(self.points) else None

    def press(self, point: int) -> None:
        self._pressed = point
        if self.focus is not None:
            self.choices_changed.emit()

    def title(self, side: int) -> str:
        """The learner's; beside another of its kind, with the first option that differs."""
        ours, theirs = (
            {"degree": each.degree} | each.learner.values()
            for each in (self.setups[side], self.setups[1 - side])
        )
        title = self.setups[side].learner.title
        if not self.comparing or title != self.setups[1 - side].learner.title:
            return title
        differences = (
            f"{title}, {name} = {show_value(value)}" for name, value in ours.items() if value != theirs[name]
        )
        return next(differences, title)

    def choose_source(self, source: str, columns: tuple[str, ...] = ()) -> None:
        self.source, self.columns, self._read_from = source, columns, ()
        self._reader.cancel()
        if source == CORPUS:
            self.follow_corpus()
        elif source == LESSON and self.lesson_points:
            self._load(self.lesson_points)
        elif source in PRESETS:
            self._load(PRESETS[source].points())
        else:
            try:
                self._load(KeptDrawing(source).load())
            except WorkbenchError as error:
                self._cannot_read(str(error))
        self.choices_changed.emit()

    def follow_corpus(self) -> None:
        """Read the corpus again if it, its split or its features have changed."""
        project, task = self.app.project, self.app.task
        if self.source != CORPUS or project is None:
            return
        experiment, recipe = project.experiment, project.recipe
        if not set(self.columns) <= set(numeric_columns(project.corpus)):
            self.columns = ()
        wanted = (experiment, recipe.features, recipe.protocol, recipe.seed, task, self.columns)
        if wanted != self._read_from:
            self._read_from = wanted
            self._reader.cancel()
            # The old points may have been sealed since.
            self._cannot_read("")
            self._reader.request(partial(corpus_points, experiment, recipe, task, self.columns), self._load)

    def _cannot_read(self, problem: str) -> None:
        self._load(Points.of("", [], []), retrain=False)
        for side in (0, 1):
            self._show(side, None, problem)

    def _load(self, points: Points, retrain: bool = True) -> None:
        self._leave_drawing()
        self.points = self._loaded = points
        self.earlier.clear()
        self.brush = 0
        self.go_to(None)
        self.points_changed.emit()
        self.choices_changed.emit()
        for side in (0, 1):
            self._trainers[side].cancel()
            self._show(side, None)
        if retrain:
            self._retrain()

    def set_brush(self, label: int | None, held: bool) -> None:
        self.brush, self.brush_held = label, held
        self.choices_changed.emit()

    def edit(self, points: Points, *, continuing: bool = False) -> None:
        """`continuing` makes it part of the last edit, so that one drag is undone at once."""
        self.show_points(points, continuing=continuing)
        self._save_soon.start()
        self.drawn.emit(self._own_points)

    def show_points(self, points: Points, *, continuing: bool = False) -> None:
        """As `edit`, for points that are saved already."""
        if not continuing:
            self.earlier.append(self.points)
        self.points = points
        self.points_changed.emit()
        self._retrain()

    @property
    def _own_points(self) -> Points | None:
        return self.points if self.edited and len(self.points) else None

    def finish_drawing(self) -> None:
        """Save the last changes now."""
        if self._save_soon.isActive():
            self._save_soon.stop()
            self._save_drawing()

    def _leave_drawing(self) -> None:
        """Other points are about to take its place, so the next change begins a new drawing."""
        self.finish_drawing()
        if self._drawing:
            self.app.notify("The points that you drew are kept at the end of the list under Points.")
        self._drawing = None

    def _save_drawing(self) -> None:
        before = self._drawing
        if points := self._own_points:
            try:
                (drawing := before or KeptDrawing.new()).save(points)
            except WorkbenchError as error:
                self.app.notify(f"Your points were not saved. {error}", level="warning")
                return
            self._drawing = drawing
        elif before:
            before.delete()
            self._drawing = None
        if self._drawing is not before:
            self.drawings_changed.emit()

    def add_point(self, x: float, y: float) -> bool:
        assert self.brush is not None
        try:
            self.edit(self.points.added(x, y, self.brush, self.brush_held))
        except WorkbenchError as error:
            self.app.notify(str(error), level="warning")
            return False
        return True

    def undo(self) -> None:
        if self.earlier:
            self.edit(self.earlier.pop(), continuing=True)

    def reset(self) -> None:
        self._leave_drawing()
        self.edit(self._loaded)

    def clear(self) -> None:
        self._leave_drawing()
        self.edit(self.points.without(slice(None)))

    def set_setup(self, side: int, setup: Setup) -> None:
        before, self.setups[side] = self.setups[side], setup
        if setup.learner.name != before.learner.name:
            self._trainers[side].cancel()
            if side == 0 and self.views == _usual_views(before):
                self.views = _usual_views(setup)
            self._show(side, None)
            self.go_to(None)
        self.choices_changed.emit()
        self._retrain(side)

    def set_comparing(self, comparing: bool) -> None:
        self.comparing = comparing
        self._trainers[1].cancel()
        self._show(1, None)
        self.choices_changed.emit()
        self._retrain(1)

    def set_view(self, index: int, name: str) -> None:
        self.views[index] = name
        self.choices_changed.emit()

    def start_lesson(self, lesson: PointLesson) -> None:
        self.setups[: len(lesson.setups)] = lesson.setups
        self.comparing = len(lesson.setups) > 1
        views = [name for name in lesson.views if name in VIEWS]
        self.views = [*views, *_usual_views(lesson.setups[0])[len(views) :]][:2]
        if not isinstance(lesson.points, str):
            self.lesson_points = lesson.points
        self.choose_source(lesson.points if isinstance(lesson.points, str) else LESSON)
        self.go_to(0 if lesson.from_start else None)

    def as_lesson(self, written: Lesson) -> PointLesson:
        points = self.source if self.source in PRESETS and not self.edited else self.points
        setups = tuple(self.setups[side] for side in self.sides)
        return PointLesson(written.title, written.steps, points, setups, tuple(self.views), self.step == 0)

    def _retrain(self, only: int | None = None) -> None:
        if self.step is not None and not self.playing:
            self.step = None
        for side in self.sides:
            if only in (side, None):
                work = partial(train, self.points, self.setups[side])
                self._trainers[side].request(work, partial(self._show, side))

    def _show(self, side: int, training: Training | None, problem: str = "") -> None:
        self.trainings[side], self.problems[side] = training, problem
        self.side_changed.emit(side)

    @property
    def last_step(self) -> int:
        return max((each.clamp(None) for side in self.sides if (each := self.trainings[side])), default=0)

    @property
    def shown_step(self) -> int:
        return self.last_step if self.step is None else min(self.step, self.last_step)

    @property
    def playing(self) -> bool:
        return self._player.isActive()

    def go_to(self, step: int | None) -> None:
        """Pause there."""
        self.pause()
        self._move(step)

    def step_by(self, steps: int) -> None:
        self.go_to(min(max(self.shown_step + steps, 0), self.last_step))

    def next_mistake(self) -> None:
        """Of the first perceptron in view; from the end of training it starts again."""
        found = (self.trainings[side] for side in self.sides)
        if training := next((each for each in found if each and each.by_example), None):
            self.go_to(
                training.next_mistake(0 if self.shown_step >= training.clamp(None) else self.shown_step)
            )

    @property
    def traceable(self) -> bool:
        return any(self.setups[side].learner.traceable for side in self.sides)

    def play_or_pause(self) -> None:
        if self.playing:
            self.pause()
        elif self.last_step:
            self._player.start(min(max(_PLAY_MS // self.last_step, _QUICKEST_MS), _SLOWEST_MS))
            self._move(self.shown_step % self.last_step)
            self.playing_changed.emit()

    def pause(self) -> None:
        self._player.stop()
        self.playing_changed.emit()

    def _advance(self) -> None:
        following = self.shown_step + math.ceil(self.last_step * _QUICKEST_MS / (2 * _PLAY_MS))
        if following >= self.last_step:
            self.go_to(None)
        else:
            self._move(following)

    def _move(self, step: int | None) -> None:
        self.step = step
        for side in self.sides:
            self.side_changed.emit(side)
