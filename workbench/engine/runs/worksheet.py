"""A student's work as a project keeps it: a lesson with its answers, and weights set by hand."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

MOST_ATTACHMENTS = 6
MOST_ANSWER_CHARACTERS = 10_000
MOST_WEIGHTS, LARGEST_WEIGHT = 50, 100


@dataclass(frozen=True)
class HandWeight:
    """A text that has the feature, however often, gets the weight added to its score for the class."""

    feature: str
    label: str
    weight: float


@dataclass(frozen=True)
class Attachment:
    """A plot, a table or a run, as it looked when the student attached it."""

    title: str
    # A plot is a PNG picture. Anything else is a table, whose first row is its header.
    picture: bytes = field(default=b"", repr=False)
    rows: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class WrittenAnswer:
    text: str = ""
    attachments: tuple[Attachment, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text.strip() or self.attachments)


@dataclass(frozen=True)
class Worksheet:
    # The lesson's file, without its texts.
    lesson: str
    # Whether the project was made for this lesson. A lesson of the playground may be answered in any project.
    own: bool = False
    # By the number of the step, from 0.
    answers: Mapping[int, WrittenAnswer] = field(default_factory=dict)
    # The step in view.
    step: int = 0
    # The points that the student has drawn in the playground during this lesson, as JSON.
    drawn: str = ""

    def answer(self, step: int) -> WrittenAnswer:
        return self.answers.get(step, WrittenAnswer())

    def with_answer(self, step: int, answer: WrittenAnswer) -> "Worksheet":
        answers = {**self.answers, step: replace(answer, text=answer.text[:MOST_ANSWER_CHARACTERS])}
        return replace(self, answers={at: each for at, each in sorted(answers.items()) if each})
