"""A hand-in as a PDF, for a reader who will not open Workbench."""

import base64
from datetime import datetime
from typing import Any

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QImage, QPdfWriter, QTextDocument

from workbench.engine.runs.project import Project
from workbench.engine.runs.worksheet import Attachment
from workbench.engine.teaching.hand_in import chosen_run, handed_runs, run_attachment, score_in_words
from workbench.engine.teaching.marking.submission import Submission
from workbench.plots.canvas.steps import Draw, Steps, at_once
from workbench.plots.output.export import a4_pdf
from workbench.plots.output.pages import page_template

_WIDTH, _HEIGHT = 560, 700
_MOST_RUNS = 100


def _picture(attachment: Attachment) -> Steps[dict[str, Any] | None]:
    yield
    image = QImage.fromData(attachment.picture, "PNG")  # type: ignore[arg-type]
    if image.isNull():
        return None
    scale = min(_WIDTH / image.width(), _HEIGHT / image.height())
    address = f"data:image/png;base64,{base64.b64encode(attachment.picture).decode('ascii')}"
    return {"address": address, "size": (round(scale * image.width()), round(scale * image.height()))}


def _on_sheets(document: QTextDocument, device: QPdfWriter) -> Steps[None]:
    document.documentLayout().setPaintDevice(device)
    document.setPageSize(QSizeF(device.width(), device.height()))
    yield
    document.print_(device)


def hand_in_pdf(project: Project, draw: Draw = at_once) -> bytes:
    """Only what is given to `draw` needs the GUI thread."""
    record, now = chosen_run(project), datetime.now()
    page = page_template("hand-in").render(
        submission=Submission.of(project),
        corpus=project.corpus.name,
        when=f"{now.day} {now:%B %Y, %H:%M}",
        chosen=record and run_attachment(record),
        runs=[
            (each.number, each.title, score_in_words(each), each.note)
            for each in handed_runs(project)[-_MOST_RUNS:]
        ],
        code={name: content.decode("utf-8", "replace") for name, content in project.template_code.items()},
        picture=lambda attachment: draw(_picture(attachment)),
    )
    return draw(a4_pdf(page, _on_sheets))
