"""A project's seal as JSON and arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.fingerprints import Fingerprints, distinct
from workbench.engine.corpus.splitting.seal import Opening, ReservedPart, Seal
from workbench.engine.runs.project import RunRecord
from workbench.engine.storage.corpus_packing import Packer, Unpacker


def pack_seal(seal: Seal, packer: Packer) -> dict[str, Any]:
    """The header's `openings` and `seal`."""
    return {
        "openings": [{"run": each.run, "when": each.when, "how": each.how} for each in seal.openings],
        "seal": {
            "seen": packer.array(seal.seen),
            "sealed": packer.array(seal.sealed),
            "parts": {
                name: {"inside": packer.array(part.inside), "outside": packer.array(part.outside)}
                for name, part in seal.parts.items()
            },
        },
    }


def unpack_seal(
    header: dict[str, Any], records: Sequence[RunRecord], unpacker: Unpacker, progress: Progress
) -> Seal:
    openings = [Opening(int(each["run"]), str(each["when"]), str(each["how"])) for each in header["openings"]]
    if (saved := header.get("seal")) is None:
        return _from_runs(records, openings, progress)

    def texts(name: str) -> Fingerprints:
        return distinct(unpacker.array(name, np.int64, (-1,)))

    parts = {
        name: ReservedPart(texts(each["inside"]), texts(each["outside"]))
        for name, each in saved["parts"].items()
    }
    return Seal(texts(saved["seen"]), texts(saved["sealed"]), parts, openings, len(records))


def _from_runs(records: Sequence[RunRecord], openings: list[Opening], progress: Progress) -> Seal:
    """Version 1 has no seal, but its runs tell what was seen. No part is reserved, so no split changes."""
    seal = Seal()
    for record in records:
        seal.admit(record.run.corpus, record.run.split, progress)
        seal.latest_run = record.number
    # Version 1 counted some changes of side itself, and none should count twice.
    seal.openings = openings or seal.openings
    return seal
