"""Marking a class's hand-ins: each is read, trained again and scored on the teacher's test texts."""

import contextlib
import os
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import joined
from workbench.engine.base.parallel import map_in_turn, map_threads
from workbench.engine.base.phrases import listed
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates.files import checksum
from workbench.engine.model.decision import Decision
from workbench.engine.reading.read import GUESS, ReadOptions
from workbench.engine.teaching.lesson_file import load_lesson
from workbench.engine.teaching.lessons import Lesson, TextLesson
from workbench.engine.teaching.marking.answer_key import AnswerKey, ModelAnswers
from workbench.engine.teaching.marking.collecting import HandedFile, collect
from workbench.engine.teaching.marking.gradebook import Gradebook, HandIn
from workbench.engine.teaching.marking.marks import keep_answers, kept_answers
from workbench.engine.teaching.marking.permissions import MarkingLimits, Need, Permissions
from workbench.engine.teaching.marking.secrecy import not_secret
from workbench.engine.teaching.marking.submission import Submission
from workbench.engine.workflows.marking_worker import MarkingWorkers, packed, unpacked
from workbench.engine.workflows.project_corpus import is_lesson, open_corpus
from workbench.engine.writing.atomic import write_bytes
from workbench.engine.writing.inputs import note_input

NO_TEST = "There are no test texts to score it on."
_SHOW_EVERY_SECONDS = 1.0


@dataclass(frozen=True)
class MarkingPlan:
    # Folders, zip files or projects.
    hand_ins: tuple[str, ...]
    # The teacher's file of the homework, or any labelled corpus. Without one, only the answers are read.
    test: str = ""
    options: ReadOptions = GUESS
    main_score: str = ""
    permissions: Permissions = field(default_factory=Permissions)
    limits: MarkingLimits = field(default_factory=MarkingLimits)
    # Whether to use the answers of models that were trained in an earlier sitting, and to keep new ones.
    remember: bool = False


def teachers_file(path: str) -> Lesson | None:
    """The homework, if the path is that of a lesson file. Any but a teacher's is refused."""
    if not is_lesson(path):
        return None
    note_input(path := os.path.expanduser(path))
    if (lesson := load_lesson(path)).homework != "teacher":
        raise WorkbenchError(
            f"{Path(path).name} is a file for students, and has no test texts. Give the teacher's file of "
            "the homework, whose name ends in teacher-only.wblesson."
        )
    return lesson


def _answer_key(
    plan: MarkingPlan,
    homework: Lesson | None,
    read: Sequence[tuple[HandIn, Corpus | None]],
    progress: Progress,
) -> AnswerKey | None:
    """A plain test corpus is read like the corpus that most students have, with their order of classes."""
    given = None
    if isinstance(homework, TextLesson):
        given = homework.corpus.read(progress)
        test, chosen = homework.test_texts(progress), homework.project(progress).recipe.decision
        decision = Decision(order=chosen.order, main_score=chosen.main_score)
    elif plan.test and not homework:
        forms = [(each.classes, each.kind, tuple(each.roles.items())) if each else None for _, each in read]
        usual = Counter(filter(None, forms)).most_common(1)
        like = read[forms.index(usual[0][0])][1] if usual else None
        test = open_corpus([plan.test], plan.options, progress, like=like)
        orders = Counter(each.submission.order for each, _ in read if each.submission.run)
        order = test.order or (orders.most_common(1)[0][0] if orders else ())
        decision = Decision(order=order if set(test.classes) <= set(order) else ())
    else:
        return None
    if plan.main_score:
        decision = decision.with_values({"main-score": plan.main_score})
    return AnswerKey(test, decision, progress, given) if test else None


def _read(file: HandedFile, workers: MarkingWorkers, progress: Progress) -> tuple[HandIn, Corpus | None]:
    if file.path is None:
        return HandIn(file, problem=file.problem), None
    try:
        reply = workers.ask({"work": "read", "path": str(file.path)}, progress)
    except WorkbenchError as error:
        return HandIn(file, problem=str(error)), None
    return HandIn(file, Submission.from_json(reply["submission"])), unpacked(reply)


class _Trainer:
    def __init__(
        self, plan: MarkingPlan, key: AnswerKey, code: dict[str, bytes], workers: MarkingWorkers
    ) -> None:
        self._plan, self._key, self._code, self._workers = plan, key, code, workers
        self._test = packed(key.questions) | {"given": key.given.tolist()}

    def without_training(self, row: HandIn) -> HandIn:
        """With its score if that was kept, or with the reason why it may not be trained."""
        submission = row.submission
        if row.problem:
            return row
        if submission.run is None:
            return replace(row, problem="The project has no run.")
        if self._plan.remember and (answers := kept_answers(row.file, self._key)):
            return self._scored(row, answers)
        if lost := [
            each for each in submission.needs if each.kind == "template" and each.checksum not in self._code
        ]:
            return replace(row, problem=f"Its template file {lost[0].name} was not handed in with it.")
        waiting = tuple(each for each in submission.needs if not self._plan.permissions.allow(each))
        return replace(row, waiting=waiting, problem=joined(each.refusal for each in waiting))

    def _scored(self, row: HandIn, answers: ModelAnswers) -> HandIn:
        try:
            self._key.check(answers)
        except WorkbenchError as error:
            return replace(row, problem=str(error))
        return replace(row, answers=answers, score=self._key.judge(answers).score(self._key.metric))

    def _template_file(self, need: Need, beside: Path) -> str:
        """The file's name gives its template a name, so it is kept, unless it could lead elsewhere."""
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", need.name).lstrip(". ")[-100:] or "template.py"
        (folder := beside.with_suffix("")).mkdir(exist_ok=True)
        write_bytes(folder / name, self._code[need.checksum])
        return str(folder / name)

    def train(self, row: HandIn, progress: Progress) -> HandIn:
        path, needs = row.file.path, row.submission.needs
        assert path is not None
        try:
            files = [self._template_file(each, path) for each in needs if each.kind == "template"]
            costly = any(each.kind == "slow learner" for each in needs)
            call = {"work": "train", "path": str(path), "templates": files, "slow": costly, **self._test}
            call["servers"] = [each.name for each in needs if each.kind == "server"]
            reply = self._workers.ask(call, progress, alone=bool(files), slow=_is_slow(row))
            scored = self._scored(row, answers := ModelAnswers.from_json(reply, len(self._key.corpus)))
        except WorkbenchError as error:
            return replace(row, problem=str(error))
        except (ValueError, LookupError, TypeError):
            return replace(row, problem="Its model did not give one answer for each test text.")
        if self._plan.remember:
            keep_answers(row.file, self._key, answers)
        return scored


def _is_slow(row: HandIn) -> bool:
    return any(each.kind != "template" for each in row.submission.needs)


def mark_hand_ins(
    plan: MarkingPlan,
    progress: Progress,
    *,
    show: Callable[[Gradebook], object] | None = None,
    own_code: Sequence[bytes] = (),
) -> Gradebook:
    """`show` is given the table so far, from time to time. `own_code` has template files of the teacher's."""
    homework = teachers_file(plan.test)
    with (
        tempfile.TemporaryDirectory(prefix="workbench-marking-", ignore_cleanup_errors=True) as scratch,
        contextlib.closing(MarkingWorkers(plan.limits)) as workers,
    ):
        files = collect(plan.hand_ins, Path(scratch), progress.part(0, 0.02))
        read = map_threads(
            lambda file, own: _read(file, workers, own),
            files.projects,
            progress.part(0.02, 0.2),
            "Opening hand-in",
        )
        rows, key = [each for each, _ in read], _answer_key(plan, homework, read, progress.quiet())
        brought = (*own_code, *(each for row in rows for each in row.submission.code))
        code = files.code | {checksum(each): each for each in brought}
        warnings = [*key.corpus.warnings, not_secret(key.corpus, progress)] if key else []
        if files.without_project:
            warnings.append(f"No project came from {listed(files.without_project)}.")

        def table() -> Gradebook:
            return Gradebook(list(rows), homework, key, code, list(filter(None, warnings)))

        if key is None:
            rows = [replace(each, problem=each.problem or NO_TEST) for each in rows]
            return table()
        trainer = _Trainer(plan, key, code, workers)
        rows = list(map(trainer.without_training, rows))
        lock, shown = threading.Lock(), [0.0]

        def show_if_due() -> None:
            with lock:
                if show and time.monotonic() > shown[0] + _SHOW_EVERY_SECONDS:
                    show(table())
                    shown[0] = time.monotonic()

        def train(at: int, progress: Progress) -> None:
            rows[at] = trainer.train(rows[at], progress)
            show_if_due()

        show_if_due()
        due = [at for at, each in enumerate(rows) if not (each.problem or each.score)]
        slow = [at for at in due if _is_slow(rows[at])]
        middle = 0.4 if slow else 1
        map_threads(
            train, [at for at in due if at not in slow], progress.part(0.2, middle), "Training hand-in"
        )
        workers.close()
        map_in_turn(train, slow, progress.part(middle, 1), "Training slow hand-in")
        return table()
