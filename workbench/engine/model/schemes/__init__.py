"""The kinds of label."""

from workbench.engine.corpus.kinds import OfKind
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.model.schemes.multiple import MultiLabel
from workbench.engine.model.schemes.ordered import Ordered
from workbench.engine.model.schemes.sequence import SequenceLabelling
from workbench.engine.model.schemes.single import SingleLabel

# The first that suits is used, so the most general comes last.
SCHEMES: tuple[type[LabelScheme], ...] = (MultiLabel, SequenceLabelling, Ordered, SingleLabel)


def scheme_for(data: OfKind, decision: Decision | None = None) -> LabelScheme:
    decision = decision or Decision()
    return next(scheme for scheme in SCHEMES if scheme.suits(data, decision))(decision)
