"""What every feature template declares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.options import Configurable
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.wording import Wording

# The code of a warning.
NO_TARGET = "no-target"

Section = Literal["Whole text", "Around the target", "Syntax", "Your own"]


@dataclass(frozen=True)
class TemplateFile:
    """The user's Python file that a template comes from. Only its name and checksum are ever saved."""

    name: str
    sha256: str
    path: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.name} (SHA-256 {self.sha256})"


@dataclass(frozen=True)
class Preset:
    """A choice of options that is worth offering by name."""

    title: str
    values: dict[str, object]
    # What it will cost on the corpus at hand.
    cost: str
    help: str
    # Why it cannot be had, with the cure.
    obstacle: str = ""


@dataclass(frozen=True)
class Template(Configurable, ABC):
    """A way of turning a document into named features. It sees no label and no other document."""

    # Its name in plain words.
    title: ClassVar[str] = ""
    section: ClassVar[Section] = "Whole text"
    needs_target: ClassVar[bool] = False
    # Raised whenever the same text would give other features, so that older models are not misread.
    # A template that can still give its earlier features makes this an option.
    version: ClassVar[int] = 1
    # What stands before the colon in its features' names, if that is not its own name.
    kind: ClassVar[str] = ""
    # Whether case, stemming or stop words change its features.
    follows_wording: ClassVar[bool] = True
    # How much it counts beside other templates under tfidf.
    emphasis: ClassVar[float] = 1.0
    # About how many values it gives a document, for a template too slow to try on a sample.
    entries_each: ClassVar[int] = 0
    # Whether a number that a corpus lacks altogether is missing, not zero.
    absent_is_missing: ClassVar[bool] = False

    # Whether new texts may well lack what it reads, so that a tagger should learn to do without it too.
    may_be_absent: ClassVar[bool] = False
    only_for_tokens: ClassVar[bool] = False
    # Whether it only counts what stands in a text, so that several batches of texts can be read at once.
    only_counts: ClassVar[bool] = False
    file: ClassVar[TemplateFile | None] = None
    # What a saved recipe means by leaving out an option that was added later.
    earlier_defaults: ClassVar[tuple[tuple[str, object], ...]] = ()

    def vector_length(self, per_class: float) -> float:
        """The length of its vectors beside words of length 1, given the training documents per class."""
        return self.emphasis

    def counts_emphasis(self, shares: Array) -> float:
        """Its `emphasis`, given the share of the training documents that hold each of its features."""
        return self.emphasis

    @property
    def prefix(self) -> str:
        return self.kind or self.name

    @abstractmethod
    def blocks(self, source: Source) -> list[Block]:
        """The features of every document. The blocks' kinds and natures are the same for any corpus."""

    def mentions(self, source: Source) -> Iterable[tuple[str, Span]]:
        """For a corpus of one document, each feature's full name with a stretch of text that gave it."""
        return ()

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        """A feature as a reader would say it. `value` follows the colon; `words` are the commonest first."""
        return value

    def spelling(self, wording: Wording) -> Wording:
        """How the words in its features are spelt."""
        return wording if self.follows_wording else wording.plain()

    def subject(self, value: str) -> str:
        """Equal for features that say the same thing, and "" for one that tells a reader nothing."""
        return f"{self.prefix}:{value}"

    def piece(self, value: str) -> str:
        """For a feature that is only part of a word, its letters, with a space where the word ends."""
        return ""

    def unavailable(self, corpus: Corpus) -> str | None:
        """Why this template cannot serve a corpus, with the cure, as words that follow its name."""
        if self.needs_target and corpus.targets is None:
            return Message("needs a target word:", "mark one as [[word]], or name it with {target}")
        return None

    def requirements(self) -> dict[str, str]:
        """The extras and outside models that a saved model with this template needs, each with its cure."""
        return {}

    def needs(self, corpus: Corpus) -> list[str]:
        """What it reads in training beside the text, such as the names of fields or an encoder's identity."""
        return []

    def as_trained(self, needs: list[str]) -> "Template":
        """The template that gives new documents the features that the training documents got."""
        return self

    def stamp(self) -> Hashable:
        """Changes when a file that it reads does, so that nothing remembered of it is used."""
        return None

    def presets(self, corpus: Corpus) -> list[Preset]:
        """May read the disk."""
        return []

    def cannot_predict(self, corpus: Corpus, needs: list[str]) -> str | None:
        """Like `unavailable`, for new documents that a model is given."""
        return None

    def lacks(self, corpus: Corpus, needs: list[str]) -> str | None:
        """A warning that new documents will give fewer features than the training documents did."""
        if not self.needs_target:
            return None
        count = len(corpus) if corpus.targets is None else sum(target is None for target in corpus.targets)
        if not count:
            return None
        return Message(
            f"No target word in {count:,} of {len(corpus):,} documents: mark it as [[word]].", code=NO_TARGET
        )

    def refuse(self, reason: str | None) -> None:
        if reason:
            raise WorkbenchError(f"The template {self.name} " + reason + ".")
