"""The table of a class's hand-ins: their scores, places, notes and marks."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from workbench.engine.base.phrases import counted, listed, natural_order, quoted
from workbench.engine.evaluation.score import Score
from workbench.engine.model.metrics import Metric
from workbench.engine.runs.worksheet import WrittenAnswer
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.engine.teaching.marking.answer_key import AnswerKey, ModelAnswers
from workbench.engine.teaching.marking.collecting import HandedFile
from workbench.engine.teaching.marking.copies import copied_pairs
from workbench.engine.teaching.marking.marks import Mark, load_marks, save_mark
from workbench.engine.teaching.marking.permissions import Need
from workbench.engine.teaching.marking.submission import Submission
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import write_table

# The figures that come from the student's own file, by their keys in JSON.
REPORTED = ("seen_score", "runs", "openings", "edited_labels")


def question_keys(steps: Sequence[LessonStep]) -> list[str]:
    """A question is known by its words. One that comes again, such as "Why?", is numbered."""
    asked, keys = Counter[str](), []
    for words in (" ".join(each.question.split()) for each in steps):
        asked[words] += 1
        keys.append(words if asked[words] == 1 else f"{words} ({asked[words]})")
    return keys


@dataclass(frozen=True, eq=False)
class HandIn:
    """One row of the table."""

    file: HandedFile
    submission: Submission = field(default_factory=Submission)
    # Why it has no score. A hand-in with neither a score nor a problem is still to be trained.
    problem: str = ""
    # What it needs that the teacher has not allowed.
    waiting: tuple[Need, ...] = ()
    answers: ModelAnswers | None = None
    score: Score | None = None
    # The rest are filled in by `Gradebook`.
    student: str = ""
    notes: tuple[str, ...] = ()
    place: int | None = None
    tied: bool = False
    # By the question's number from 0, the students who wrote the same.
    copies: Mapping[int, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def written(self) -> dict[str, WrittenAnswer]:
        """The student's answers, by the question's key."""
        asked = self.submission.questions
        keys = question_keys([each.step for each in asked])
        return dict(zip(keys, (each.answer for each in asked), strict=True))

    @property
    def written_place(self) -> str:
        return "" if self.place is None else f"{self.place}{' (tied)' * self.tied}"


def _names(hand_ins: Sequence[HandIn]) -> list[str]:
    """The typed name, or else the one that the file suggests. The file tells equal names apart."""
    names = [each.submission.student or each.file.owner for each in hand_ins]
    for detail in ([each.file.owner for each in hand_ins], [each.file.name for each in hand_ins]):
        uses = Counter(names)
        names = [
            f"{name} ({more})" if uses[name] > 1 and more != name else name
            for name, more in zip(names, detail, strict=True)
        ]
    return names


class Gradebook:
    def __init__(
        self,
        hand_ins: Sequence[HandIn],
        homework: Lesson | None,
        key: AnswerKey | None,
        code: Mapping[str, bytes],
        warnings: Sequence[str],
    ) -> None:
        """Without the teacher's `homework`, the questions are those that most hand-ins have."""
        self.key, self.code, self.warnings = key, code, list(warnings)
        self._from_homework = homework is not None
        had = Counter(
            (each.submission.title, tuple(asked.step for asked in each.submission.questions))
            for each in hand_ins
            if each.submission.title
        )
        self.title, self.questions = had.most_common(1)[0][0] if had else ("", ())
        if homework:
            self.title, self.questions = (
                homework.title,
                tuple(homework.steps[at] for at in homework.questions),
            )
        self.keys = question_keys(self.questions)
        named = [replace(each, student=name) for each, name in zip(hand_ins, _names(hand_ins), strict=True)]
        named = self._with_copies(named)
        self.rows = self._ranked([replace(each, notes=tuple(self._notes(each, named))) for each in named])
        self._digests = Counter(each.file.digest for each in hand_ins)
        self.reload_marks()

    @property
    def metric(self) -> Metric | None:
        return self.key.metric if self.key else None

    def _with_copies(self, rows: list[HandIn]) -> list[HandIn]:
        found = [defaultdict[int, list[str]](list) for _ in rows]
        for number, step in enumerate(self.questions):
            texts = [self.answer(each, number).text for each in rows]
            for a, b in copied_pairs(texts, step.question):
                found[a][number].append(rows[b].student)
                found[b][number].append(rows[a].student)
        return [replace(each, copies=dict(own)) for each, own in zip(rows, found, strict=True)]

    def _notes(self, row: HandIn, rows: list[HandIn]) -> list[str]:
        notes, submission = [], row.submission
        if row.answers and row.answers.leaked:
            notes.append(f"trained on {row.answers.leaked:,} of your test texts, or on near copies of them")
        others = [each for each in rows if each is not row]
        twins = [each.student for each in others if each.file.digest and each.file.digest == row.file.digest]
        if twins:
            notes.append(f"same file as {listed(twins, most=3)}")
        if alike := [name for names in row.copies.values() for name in names if name not in twins]:
            which = f"answer{'s' * (len(row.copies) > 1)} {', '.join(str(at + 1) for at in row.copies)}"
            notes.append(f"same as {listed(list(dict.fromkeys(alike)), most=3)} in {which}")
        if submission.edited_labels:
            notes.append(f"{counted(submission.edited_labels, 'label')} edited")
        if row.answers and self.key and (lacking := self.key.lacking(row.answers)):
            notes.append(f"its model has no class {quoted(lacking, most=3)}")
        own = [self._key_in(row, at) for at in range(len(self.keys))]
        if self.keys and submission.questions and row.written.keys().isdisjoint(own):
            notes.append(f"answers another homework, “{submission.title}”")
        elif submission.questions:
            for number, (key, yours) in enumerate(zip(own, self.keys, strict=True), 1):
                if key != yours:
                    notes.append(f"question {number} was worded “{key}”")
                elif key not in row.written:
                    notes.append(f"its homework has no question {number}")
        return notes

    def _key_in(self, row: HandIn, question: int) -> str:
        """The question's key in this hand-in. The teacher may have reworded it since it was given out."""
        key, own = self.keys[question], list(row.written)
        if key in own or row.submission.title != self.title:
            return key
        ours = [each for each in self.keys if each not in own]
        theirs = [each for each in own if each not in self.keys]
        if len(ours) == len(theirs):
            return theirs[ours.index(key)]
        return own[question] if question < len(own) and own[question] in theirs else key

    def _ranked(self, rows: list[HandIn]) -> list[HandIn]:
        """Best first. A hand-in shares the place of the best one above it that the test cannot tell it from.

        One that learnt from more of the test texts than is usual in the class gets no place.
        """
        rows = sorted(rows, key=lambda each: natural_order(each.student.casefold()))
        scored = [(each, each.answers, each.score.value) for each in rows if each.answers and each.score]
        if not (key := self.key) or not scored:
            return rows
        scored.sort(key=lambda item: -key.metric.direction * item[2])
        # A teacher's file shares no text with the students', but other test texts may have copies there.
        leaks = sorted(answers.leaked for _, answers, _ in scored)
        usual = leaks[0 if self._from_homework else (len(leaks) - 1) // 2]
        placed, leader, last = list[HandIn](), scored[0][1], None
        for row, answers, value in (item for item in scored if item[1].leaked <= usual):
            if not placed or (value != last and key.tells_apart(leader, answers)):
                if placed and (above := placed[-1]).answers and not key.tells_apart(above.answers, answers):
                    best = placed[(above.place or 1) - 1].student
                    row = replace(
                        row, notes=(*row.notes, f"about as good as {above.student}, but clearly below {best}")
                    )
                leader, place = answers, len(placed) + 1
            placed.append(replace(row, place=place))
            last = value
        sharing = Counter(each.place for each in placed)
        return [
            *(replace(each, tied=sharing[each.place] > 1) for each in placed),
            *(row for row, answers, _ in scored if answers.leaked > usual),
            *(each for each in rows if not each.score),
        ]

    @property
    def waiting(self) -> dict[Need, list[str]]:
        """What the teacher has yet to allow, with the students who need it."""
        found = defaultdict(list)
        for row in self.rows:
            for need in row.waiting:
                found[need].append(row.student)
        return dict(found)

    def answer(self, row: HandIn, question: int) -> WrittenAnswer:
        return row.written.get(self._key_in(row, question), WrittenAnswer())

    def mark(self, row: HandIn, question: int) -> Mark:
        return self._marks[row.file].get(self._key_in(row, question), Mark())

    def set_mark(self, row: HandIn, question: int, mark: Mark) -> None:
        """It is saved at once."""
        key = self._key_in(row, question)
        self._marks[row.file][key] = mark
        save_mark(row.file, key, mark, has_twin=self._has_twin(row))

    def reload_marks(self) -> None:
        """For marks that were given while this table was being made."""
        self._marks = {row.file: load_marks(row.file, has_twin=self._has_twin(row)) for row in self.rows}

    def _has_twin(self, row: HandIn) -> bool:
        return self._digests[row.file.digest] > 1

    def total(self, row: HandIn) -> float | None:
        """None until some answer has been given points."""
        given = [points for at in range(len(self.keys)) if (points := self.mark(row, at).points) is not None]
        return round(sum(given), 6) if given else None

    def unmarked(self, row: HandIn) -> int:
        return sum(self.mark(row, at).points is None for at in range(len(self.keys)))

    def to_json(self) -> dict[str, Any]:
        def entry(row: HandIn) -> dict[str, Any]:
            submission, seen = row.submission, row.submission.seen(self.metric)
            return {
                "file": row.file.name,
                "student": row.student,
                "run": submission.run,
                "recipe": submission.recipe or None,
                "score": row.score and row.score.value,
                "interval": row.score and row.score.interval,
                "place": row.place,
                "tied": row.tied,
                "seen_score": seen and seen[1],
                "seen_score_name": seen and seen[0].key,
                "runs": submission.runs,
                "openings": submission.openings,
                "edited_labels": submission.edited_labels,
                "test_texts_in_training": row.answers and row.answers.leaked,
                "copies": list(dict.fromkeys(name for names in row.copies.values() for name in names)),
                "notes": row.notes,
                "points": self.total(row),
                "problem": row.problem or None,
            }

        return {
            "title": self.title,
            "score_name": self.metric and self.metric.key,
            "evaluated": len(self.key.rows) if self.key else 0,
            "reported_by_student": REPORTED,
            "rows": list(map(entry, self.rows)),
            "warnings": self.warnings,
        }

    def export(self, path: str | os.PathLike[str]) -> None:
        """One row for each hand-in, in the order of the names. Shares are in per cent, as on the screen."""
        EXPORTS["marks"].suffix(path)
        metric = self.metric
        name = f"{metric.title}{' %' * metric.is_share}" if metric else "score"
        header = [
            "student",
            "total points",
            "questions not marked",
            f"{name} on your test",
            "95% from",
            "95% to",
        ]
        header += ["place", "tied", "recipe"]
        header += [
            f"{each} (reported by the student)"
            for each in ("score seen", "runs", "times the test set was opened", "edited labels")
        ]
        header += ["notes", "problem", "file"]
        for number, step in enumerate(self.questions, 1):
            most = f" of {step.points}" * bool(step.points)
            header += [f"Q{number} points{most}", f"Q{number} comment", f"Q{number} answer: {step.question}"]

        def figure(own: Metric, value: float) -> float:
            return round(100 * value, 2) if own.is_share else round(value, 4)

        def cells(row: HandIn) -> list[Any]:
            submission, score, seen = row.submission, row.score, row.submission.seen(metric)
            found: list[Any] = [row.student, self.total(row), self.unmarked(row)]
            found += (
                [figure(score.metric, each) for each in (score.value, *score.interval)]
                if score
                else [None] * 3
            )
            found += [row.place, "yes" if row.tied else None, submission.recipe]
            found.append(
                seen and (figure(*seen) if metric in (seen[0], None) else written_score(*seen, metric))
            )
            found += [submission.runs, submission.openings, submission.edited_labels]
            found += ["; ".join(row.notes), cause_of(row.problem), row.file.name]
            for at in range(len(self.keys)):
                found += [self.mark(row, at).points, self.mark(row, at).comment, self.answer(row, at).text]
            return found

        write_table(
            path,
            header,
            map(cells, sorted(self.rows, key=lambda each: natural_order(each.student.casefold()))),
        )


def written_score(own: Metric, value: float, usual: Metric | None) -> str:
    """A score is named if it is not the table's usual one."""
    return own.number(value) + f" {own.title}" * (usual not in (own, None))


def cause_of(problem: str) -> str:
    """Without the flag that would cure it on the command line."""
    return getattr(problem, "fault", "") or problem
