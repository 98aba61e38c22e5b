"""The openings of each test set on this computer, so that starting a new project does not forget them."""

import contextlib
import hashlib
import json
from collections import Counter
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.corpus.splitting.seal import Opening, Seal
from workbench.engine.writing.atomic import write_text

_EARLIER = "in an earlier project on these texts"


def _file(seal: Seal) -> Path:
    """It is named by a digest of the test set, and holds no text."""
    return user_folder("data") / f"openings-{hashlib.sha256(seal.sealed.tobytes()).hexdigest()[:24]}.json"


def _logged(seal: Seal) -> list[str]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return list(map(str, json.loads(_file(seal).read_bytes())))
    return []


def _unknown(seal: Seal) -> list[str]:
    """The times of the logged openings that this project lacks."""
    return sorted((Counter(_logged(seal)) - Counter(each.when for each in seal.openings)).elements())


def log_openings(seal: Seal) -> None:
    if len(seal.sealed) and seal.openings:
        # The project has its own count, so a full disk need not stop the work.
        with contextlib.suppress(WorkbenchError):
            write_text(_file(seal), [json.dumps([*_unknown(seal), *(each.when for each in seal.openings)])])


def recall_openings(seal: Seal) -> None:
    """Give a new project the openings that its test set has had. Draw its split first."""
    if len(seal.sealed):
        seal.openings = [*(Opening(0, when, _EARLIER) for when in _unknown(seal)), *seal.openings]
