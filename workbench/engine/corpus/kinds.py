"""The kinds of corpus, and what each one has."""

from typing import Literal

from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook

Kind = Literal["texts", "senses", "tokens", "numbers"]


class OfKind:
    """A corpus, or a model of one. Ask what it has, so that a new kind needs a change only here."""

    multi_label = False
    codebook: Codebook = NO_CODEBOOK

    @property
    def kind(self) -> Kind:
        raise NotImplementedError

    @property
    def has_text(self) -> bool:
        """False for a table of numbers and categories."""
        return self.kind != "numbers"

    @property
    def has_targets(self) -> bool:
        """Whether a label belongs to one word of a text."""
        return self.kind in ("senses", "tokens")

    @property
    def has_senses(self) -> bool:
        """Whether the targets are certain words, which can be found in a text that does not mark them."""
        return self.kind == "senses"

    @property
    def has_sequences(self) -> bool:
        """Whether every token of a sentence is a document."""
        return self.kind == "tokens"

    @property
    def has_standalone_texts(self) -> bool:
        """Whether one line of text makes a document."""
        return self.has_text and not self.has_sequences
