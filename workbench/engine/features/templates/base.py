"""What every feature template declares."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.options import Configurable

Section = Literal["Whole text", "Around the target", "Syntax"]


@dataclass(frozen=True)
class Template(Configurable):
    """A way of turning a document into named features."""

    section: ClassVar[Section] = "Whole text"
    needs_target: ClassVar[bool] = False
    # Raised whenever the same text would give other features, so that older models are not misread.
    version: ClassVar[int] = 1

    def unavailable(self, corpus: Corpus) -> str | None:
        """Why this template cannot serve a corpus, with the cure, as words that follow its name."""
        if self.needs_target and corpus.targets is None:
            return "needs a target word: mark one as [[word]], or name it with --target"
        return None

    def requirements(self) -> dict[str, str]:
        """The extras and outside models that a saved model with this template needs, each with its cure."""
        return {}
