"""A fitted part as strict JSON and plain arrays, holding the training vocabulary alone."""

import math
from typing import Any, get_args

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.chunks import running_total
from workbench.engine.features.blocks import Nature
from workbench.engine.features.parts import Part
from workbench.engine.features.text.strings import SPARE, SavedVocabulary, buffer_of, decode


def save_part(part: Part) -> Saved:
    data, bounds = part.vocabulary.strings.spell(part.kept)
    facts = {name: getattr(part, name) for name in ("template", "kind", "nature", "emphasis", "unit_length")}
    return facts, {
        "names": data[:-SPARE],
        "name-lengths": np.diff(bounds).astype(np.int32),
        "document-frequency": part.document_frequency,
        "scale": part.scale,
        "centre": part.centre,
    }


def load_part(facts: dict[str, Any], arrays: dict[str, Array]) -> Part:
    """Raises ValueError, KeyError or TypeError on damage. Kernels check nothing, so this checks all."""
    lengths = checked_array(arrays["name-lengths"], np.int32)
    size, bounds = len(lengths), running_total(lengths)
    if not size or lengths.min() < 1:
        raise ValueError("a feature has no name")
    data = buffer_of(checked_array(arrays["names"], np.uint8, bounds[-1]).tobytes())
    decode(data)
    if ((data[bounds] & 0xC0) == 0x80).any():
        raise ValueError("a feature's name is cut")
    nature, emphasis = facts["nature"], float(facts["emphasis"])
    if nature not in get_args(Nature) or not 0 < emphasis < math.inf:
        raise ValueError("a template's scaling is unknown")
    centred = nature != "counts" and arrays["centre"].size > 0
    return Part(
        str(facts["template"]),
        str(facts["kind"]),
        nature,
        SavedVocabulary(data, bounds),
        np.arange(size, dtype=np.int32),
        checked_array(arrays["document-frequency"], np.int32, size),
        checked_array(arrays["scale"], np.float32 if nature == "counts" else np.float64, size),
        checked_array(arrays["centre"], np.float64, size if centred else 0),
        emphasis,
        bool(facts.get("unit_length")),
    )


def checked_array(array: Array, dtype: type, size: int | None = None) -> Array:
    """A writable copy of a finite, one-dimensional array of the given type and size."""
    if (
        array.ndim != 1
        or array.dtype != dtype
        or size not in (None, len(array))
        or not np.isfinite(array).all()
    ):
        raise ValueError("an array of the features has the wrong shape, type or values")
    return array.copy()
