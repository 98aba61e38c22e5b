"""A project's lessons, answers and handed-in code as JSON and arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.engine.runs.project import Project
from workbench.engine.runs.worksheet import (
    MOST_ANSWER_CHARACTERS,
    MOST_ATTACHMENTS,
    Attachment,
    Worksheet,
    WrittenAnswer,
)
from workbench.engine.storage.corpus_packing import Packer, Unpacker


def pack_coursework(project: Project, packer: Packer) -> dict[str, Any]:
    """The header's `worksheets`, `student` and `template_code`."""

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
                "answers": [answer(*item) for item in each.answers.items()],
            }
            for each in project.worksheets
        ],
        "student": project.student,
        "template_code": {name: stored(code) for name, code in project.template_code.items()},
    }


def unpack_coursework(header: dict[str, Any], unpacker: Unpacker) -> dict[str, Any]:
    """The arguments of `Project` that `pack_coursework` saved. A project before version 3 has none."""

    def content(name: str | None) -> bytes:
        return unpacker.array(name, np.uint8, (-1,)).tobytes() if name else b""

    return {
        "worksheets": tuple(_worksheet(each, content) for each in header.get("worksheets", ())),
        "student": str(header.get("student", "")),
        "template_code": {name: content(code) for name, code in header.get("template_code", {}).items()},
    }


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
    return Worksheet(str(saved["lesson"]), bool(saved["own"]), answers, int(saved["step"]))
