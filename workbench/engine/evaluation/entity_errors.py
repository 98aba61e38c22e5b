"""Scores by type of name, and the four ways in which a name can be wrong."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.engine.corpus.entities import Entity
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.schemes.class_scores import ClassScores, scores_of_counts

KINDS = WRONG_BOUNDARY, WRONG_TYPE, MISSED, FALSE = "wrong boundary", "wrong type", "missed", "false"


@dataclass(frozen=True)
class EntityError:
    kind: str
    real: Entity | None
    claimed: Entity | None

    @property
    def entity(self) -> Entity:
        return self.real or self.claimed or (0, 0, "")


def scores_by_type(real: set[Entity], claimed: set[Entity]) -> tuple[list[str], ClassScores]:
    counts = [Counter(kind for *_, kind in each) for each in (real & claimed, real, claimed)]
    types = sorted({*counts[1], *counts[2]})
    return types, scores_of_counts(*(np.array([each[name] for name in types]) for each in counts))


def entity_errors(real: set[Entity], claimed: set[Entity]) -> list[EntityError]:
    """One for each true name that was not found, and one for each claim that touches no true name."""
    claim_at, real_at = (
        {at: each for each in some for at in range(each[0], each[1] + 1)} for some in (claimed, real)
    )
    found = []
    for each in sorted(real - claimed):
        other = next((claim_at[at] for at in range(each[0], each[1] + 1) if at in claim_at), None)
        found.append(
            EntityError(
                MISSED if other is None else WRONG_TYPE if other[:2] == each[:2] else WRONG_BOUNDARY,
                each,
                other,
            )
        )
    idle = (each for each in sorted(claimed) if not any(at in real_at for at in range(each[0], each[1] + 1)))
    return found + [EntityError(FALSE, None, each) for each in idle]


def written(scored: Evaluation, entity: Entity | None) -> str:
    """Such as "LOC: New York"."""
    if entity is None:
        return "nothing"
    first, last = (scored.corpus.target(int(scored.rows[at])) or (0, 0) for at in entity[:2])
    return f"{entity[2]}: {scored.corpus.texts[scored.rows[entity[0]]][first[0] : last[1]]}"
