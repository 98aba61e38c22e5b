"""The teacher's points and comments, and the answers of models that were trained again.

They are kept in the user's data folder under a digest of each hand-in. So they are found again when the
folder has been moved, or downloaded once more with the late hand-ins.
"""

import contextlib
import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.base.version import __version__
from workbench.engine.teaching.lesson_file import MOST_STEP_POINTS
from workbench.engine.teaching.marking.answer_key import AnswerKey, ModelAnswers
from workbench.engine.teaching.marking.collecting import HandedFile
from workbench.engine.writing.atomic import write_text

_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Mark:
    """For one student's answer to one question."""

    points: float | None = None
    comment: str = ""


def _path(kind: str, *about: str) -> Path:
    return (
        user_folder("data")
        / "marking"
        / f"{kind}-{hashlib.sha256(ascii(about).encode()).hexdigest()[:32]}.json"
    )


def _write(path: Path, content: object) -> None:
    # If the folder cannot be made, the write says so.
    with contextlib.suppress(OSError):
        path.parent.mkdir(exist_ok=True)
    write_text(path, [json.dumps(content)])


def parse_points(typed: str, most: int) -> float | None:
    """None for an empty box. A comma may stand for the decimal point. `most` is 0 if none was set."""
    if not typed.strip():
        return None
    with contextlib.suppress(ValueError):
        if 0 <= (points := float(typed.replace(",", "."))) <= (most or MOST_STEP_POINTS):
            return points
    raise WorkbenchError(f"Give a number from 0 to {most or MOST_STEP_POINTS}.")


def _marks_path(file: HandedFile) -> Path:
    return _path("marks", file.digest or file.name)


def _by_owner(file: HandedFile) -> dict[str, dict[str, Mark]]:
    """Two students may hand in the very same file. The last here is the one that was marked last."""
    with contextlib.suppress(*_DAMAGE):
        saved = json.loads(_marks_path(file).read_bytes())
        return {owner: {key: Mark(**each) for key, each in own.items()} for owner, own in saved.items()}
    return {}


def load_marks(file: HandedFile, *, has_twin: bool) -> dict[str, Mark]:
    """By the question's key. A file with no twin keeps its marks when it is renamed."""
    found = _by_owner(file)
    return found.get(file.owner, {} if has_twin else next(reversed(found.values()), {}))


def save_mark(file: HandedFile, question: str, mark: Mark, *, has_twin: bool) -> None:
    """The other questions are read again first, since another window may have marked them."""
    found = {owner: own for owner, own in _by_owner(file).items() if owner != file.owner}
    found[file.owner] = load_marks(file, has_twin=has_twin) | {question: mark}
    _write(
        _marks_path(file),
        {owner: {key: asdict(each) for key, each in own.items()} for owner, own in found.items()},
    )


def kept_answers(file: HandedFile, key: AnswerKey) -> ModelAnswers | None:
    with contextlib.suppress(*_DAMAGE):
        saved = json.loads(_path("answers", file.digest, key.digest, __version__).read_bytes())
        return ModelAnswers.from_json(saved, len(key.corpus))
    return None


def keep_answers(file: HandedFile, key: AnswerKey, answers: ModelAnswers) -> None:
    # They can be had again, so a full disk need not stop the marking.
    with contextlib.suppress(WorkbenchError):
        _write(_path("answers", file.digest, key.digest, __version__), answers.to_json())
