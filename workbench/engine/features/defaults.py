"""The templates that a corpus starts with. Labels play no part in the choice."""

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template


def default_templates(corpus: Corpus) -> tuple[Template, ...]:
    names = (
        ["words"] if corpus.targets is None else ["context", "local-context", "collocations", "target-form"]
    )
    return tuple(TEMPLATES[name]() for name in names)
