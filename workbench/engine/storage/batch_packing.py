"""A project's batches as JSON and arrays."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.runs.batch import FileBatch, ModelVersion, NewTopic
from workbench.engine.storage.corpus_packing import Packer, Unpacker


def pack_batch(batch: FileBatch, packer: Packer) -> dict[str, Any]:
    model = batch.model
    return {
        "corpus": packer.corpus(batch.corpus),
        "workbook": batch.corpus.workbook and [batch.corpus.workbook[0], dict(batch.corpus.workbook[1])],
        "paths": batch.paths,
        "is_history": batch.is_history,
        "model": vars(model)
        | {"codebook": model.codebook.to_json(), "confusion": packer.array(model.confusion)},
        "labels": packer.labels(batch.labels),
        "confidence": packer.array(batch.confidence.astype(np.float64)),
        "repeated": packer.array(batch.repeated),
        "compared_with": batch.compared_with,
        "topics": [
            vars(each) | {"rows": packer.array(each.rows), "typical": packer.array(each.typical)}
            for each in batch.topics
        ],
        "labelled_first": packer.array(batch.labelled_first),
        "checked_on": batch.checked_on,
    }


def unpack_batch(saved: dict[str, Any], runs: Container[int], unpacker: Unpacker) -> FileBatch:
    """Raises ValueError, LookupError or TypeError on damage."""
    corpus, labels = unpacker.corpus(saved["corpus"]), unpacker.labels(saved["labels"])
    model = _unpack_version(saved["model"], unpacker)
    if len(labels) != len(corpus) or model.run not in runs:
        raise ValueError("a batch does not fit its texts or the runs")

    def rows(name: str) -> Rows:
        return unpacker.integers(name, 0, len(corpus))

    if workbook := saved["workbook"]:
        corpus = replace(corpus, workbook=(str(workbook[0]), dict(workbook[1])))
    return FileBatch(
        corpus,
        model,
        labels,
        unpacker.array(saved["confidence"], np.float64, (len(corpus),)),
        rows(saved["repeated"]),
        tuple(
            NewTopic(
                rows(each["rows"]), _strings(each["words"]), rows(each["typical"]), bool(each["has_class"])
            )
            for each in saved["topics"]
        ),
        int(saved["compared_with"]),
        saved["labelled_first"] and rows(saved["labelled_first"]),
        _strings(saved["checked_on"]),
        bool(saved["is_history"]),
        _strings(saved["paths"]),
    )


def _unpack_version(saved: dict[str, Any], unpacker: Unpacker) -> ModelVersion:
    classes, several = _strings(saved["classes"]), bool(saved["multi_label"])
    shape = (len(classes), 2, 2) if several else (len(classes),) * 2
    if saved["confusion"] is None and not saved["lack"]:
        raise ValueError("a model has neither held-out counts nor a reason")
    return ModelVersion(
        classes,
        int(saved["run"]),
        str(saved["description"]),
        str(saved["learnt_from"]),
        Codebook.from_json(saved["codebook"]),
        several,
        bool(saved["tags_tokens"]),
        saved["confusion"] and unpacker.array(saved["confusion"], np.float64, shape),
        str(saved["lack"]),
        int(saved["held_out_texts"]),
        tuple(map(float, saved["accuracy"])),
        _strings(saved["palette"]),
    )


def _strings(saved: Any) -> tuple[str, ...]:
    return tuple(map(str, saved))
