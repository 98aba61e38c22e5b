"""The hand-ins that a teacher is marking, and what the teacher has allowed them to do."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.teaching.marking.gradebook import Gradebook
from workbench.engine.teaching.marking.permissions import MarkingLimits, Need, Permissions
from workbench.engine.workflows.marking import MarkingPlan, mark_hand_ins, teachers_file
from workbench.engine.workflows.project_corpus import is_lesson
from workbench.engine.writing.archive import SUFFIXES
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import settings

_JOB = "marking"


def last_plan() -> MarkingPlan | None:
    """The files of the last sitting, if they are still there. What was allowed then is not remembered."""
    listed, test = settings().value("marking/hand-ins", [], list), str(settings().value("marking/test", ""))
    paths = tuple(str(each) for each in listed if Path(each).exists()) if isinstance(listed, list) else ()
    return MarkingPlan(paths, test if Path(test).exists() else "", remember=True) if paths else None


class MarkingState(QObject):
    # The plan, the table or `stopped`.
    changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self.plan = MarkingPlan((), remember=True)
        self.book: Gradebook | None = None
        # The plan that the table was made by, which comes back if a later one is refused.
        self._sound = self.plan

    @property
    def running(self) -> bool:
        return self._state.jobs.running(_JOB)

    def take(self, paths: Sequence[str]) -> None:
        """Folders and zip files replace the hand-ins, projects join them, and any other file is the test."""
        projects = [each for each in paths if each.lower().endswith(SUFFIXES["project"])]
        classes = [each for each in paths if Path(each).is_dir() or each.lower().endswith(".zip")]
        tests = [each for each in paths if each not in (*projects, *classes)]
        # A student's PDF often comes along with the project.
        tests = [each for each in tests if not (projects and each.lower().endswith((".pdf", ".py")))]
        if len(tests) > 1:
            self._state.complain("Drop one file of test texts at a time.")
            return
        hand_ins = tuple(dict.fromkeys([*(classes or self.plan.hand_ins), *projects]))
        plan = replace(self.plan, hand_ins=hand_ins, test=tests[0] if tests else self.plan.test)
        self.start(replace(plan, permissions=Permissions()) if classes else plan)

    def choose_test(self, path: str) -> None:
        self.start(replace(self.plan, test=path))

    def allow(self, needs: Iterable[Need]) -> None:
        allowed = self.plan.permissions.needs | frozenset(needs)
        self.start(replace(self.plan, permissions=Permissions(allowed)))

    def set_limits(self, limits: MarkingLimits) -> None:
        self.start(replace(self.plan, limits=limits))

    def close(self) -> None:
        self._state.jobs.cancel(_JOB)
        self.plan = self._sound = MarkingPlan((), limits=self.plan.limits, remember=True)
        self.book = None
        self.changed.emit()

    def start(self, plan: MarkingPlan) -> None:
        """Hand-ins that already have a score on these test texts are not trained again."""
        self.plan, jobs = plan, self._state.jobs
        show = jobs.relay(_JOB, self._show)

        def work(progress: Progress) -> Gradebook | None:
            if plan.hand_ins:
                return mark_hand_ins(plan, progress, show=show)
            teachers_file(plan.test)
            return None

        self._state.notify(topic="error")
        jobs.start(_JOB, "Marking", work, self._show, self._refuse, stopped=self.changed.emit)
        self.changed.emit()

    def _show(self, book: Gradebook | None) -> None:
        self.book, self._sound = book, self.plan
        if book:
            book.reload_marks()
            settings().setValue("marking/hand-ins", list(self.plan.hand_ins))
            settings().setValue("marking/test", self.plan.test)
        self.changed.emit()

    def _refuse(self, error: WorkbenchError) -> None:
        self.plan = self._sound
        # Plain test texts are not read until there are hand-ins, so they may be what was refused.
        if self.book is None and not is_lesson(self.plan.test):
            self.plan = self._sound = replace(self.plan, test="")
        self._state.complain(error)
        self.changed.emit()
