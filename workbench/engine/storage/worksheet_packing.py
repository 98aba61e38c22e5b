"""A project's lessons, answers and handed-in code as JSON and arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.engine.runs.project import Project
from workbench.engine.runs.worksheet import (
    LARGEST_WEIGHT,
    MOST_ANSWER_CHARACTERS,
    MOST_ATTACHMENTS,
    MOST_WEIGHTS,
    Attachment,
    HandWeight,
    Worksheet,
    WrittenAnswer,
)
from workbench.engine.storage.corpus_packing import Packer, Unpacker


def pack_coursework(project: Project, packer: Packer) -> dict[str, Any]:
    """The header's `worksheets`, `hand_weights`, `student` and `template_code`."""

    def stored(content: bytes) -> str | None:
        return packer.array(np.frombuffer(content, np.uint8)) if content else None

    def answer(step: int, written: WrittenAnswer) -> dict[str, Any]:
        attachments = [
            {"title": each.title, "picture": stored(each.picture), "rows": each.rows}
            for each in written.attachments
        ]
        return {"step": step, "text": written.text, "attachments": attachments}

    return {
        "worksheets": [
            {
                "lesson": each.lesson,
                "own": each.own,
                "step": each.step,
                "drawn": each.drawn,
                "answers": [answer(*item) for item in each.answers.items()],
            }
            for each in project.worksheets
        ],
        "hand_weights": {
            task: [[each.feature, each.label, each.weight] for each in weights]
            for task, weights in project.hand_weights.items()
        },
        "student": project.student,
        "template_code": {name: stored(code) for name, code in project.template_code.items()},
    }


def unpack_coursework(header: dict[str, Any], unpacker: Unpacker) -> dict[str, Any]:
    """The arguments of `Project` that `pack_coursework` saved. A project before version 3 has none."""

    def content(name: str | None) -> bytes:
        return unpacker.array(name, np.uint8, (-1,)).tobytes() if name else b""

    return {
        "worksheets": tuple(_worksheet(each, content) for each in header.get("worksheets", ())),
        "hand_weights": {
            task: tuple(_hand_weight(*each) for each in weights[:MOST_WEIGHTS])
            for task, weights in header.get("hand_weights", {}).items()
        },
        "student": str(header.get("student", "")),
        "template_code": {name: content(code) for name, code in header.get("template_code", {}).items()},
    }


def _hand_weight(feature: str, label: str, weight: float) -> HandWeight:
    if not abs(weight) <= LARGEST_WEIGHT:
        raise ValueError("a weight that was set by hand is out of range")
    return HandWeight(str(feature), str(label), float(weight))


def _worksheet(saved: dict[str, Any], content: Callable[[str | None], bytes]) -> Worksheet:
    def attachment(each: dict[str, Any]) -> Attachment:
        rows = tuple(tuple(map(str, row)) for row in each["rows"])
        if len(set(map(len, rows))) > 1:
            raise ValueError("an attached table's rows differ in length")
        return Attachment(str(each["title"]), content(each["picture"]), rows)

    answers = {
        int(each["step"]): WrittenAnswer(
            str(each["text"])[:MOST_ANSWER_CHARACTERS],
            tuple(map(attachment, each["attachments"][:MOST_ATTACHMENTS])),
        )
        for each in saved["answers"]
    }
    return Worksheet(
        str(saved["lesson"]), bool(saved["own"]), answers, int(saved["step"]), str(saved.get("drawn", ""))
    )
