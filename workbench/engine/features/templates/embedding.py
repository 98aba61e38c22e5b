"""Vectors from a pretrained sentence-transformer, which knows words that the training data never showed."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.errors import missing_extra
from workbench.engine.base.options import option
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block
from workbench.engine.features.embeddings.encoder import LONGEST, Passage, encoder_for
from workbench.engine.features.embeddings.model_files import fetch_files, local_files
from workbench.engine.features.embeddings.vector_cache import embed
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.cleaning import squeezed
from workbench.engine.features.text.source import Source

# No word piece is this long, so text cut at this many characters a word loses nothing that would be read.
_CHARACTERS_A_WORD = 24


# The vectors' length beside words of length 1, and the labels a class at which the two are equal.
_LEAST_WEIGHT, _MOST_WEIGHT, _EVEN_AT = 0.7, 2.0, 40


def _missing() -> str | None:
    return missing_extra("embeddings", "onnxruntime", "tokenizers", "huggingface_hub")


@dataclass(frozen=True)
class _Embedding(Template):
    follows_wording = False
    entries_each = 384
    earlier_defaults = (("weight", _LEAST_WEIGHT),)

    model: str = option(
        "sentence-transformers/all-MiniLM-L6-v2",
        "A name on the Hugging Face hub, downloaded once, or a folder with tokenizer.json and model.onnx.",
    )

    weight: float | None = option(
        None,
        "How much it counts beside the words. Auto gives it more say when labels are few.",
        kind="float",
        low=0.01,
        high=100,
        usual=(0.3, 4),
        log=True,
        auto=True,
    )

    def vector_length(self, per_class: float) -> float:
        if self.weight is not None:
            return self.weight
        return float(np.clip((_EVEN_AT / per_class) ** 0.5, _LEAST_WEIGHT, _MOST_WEIGHT))

    @abstractmethod
    def passage(self, text: str, target: Span | None) -> Passage | None:
        """What to embed, or None for a document that has no vector."""

    def blocks(self, source: Source) -> list[Block]:
        corpus = source.corpus
        encoder = encoder_for(fetch_files(self.model, source.progress))
        # Blanks must not use up the opening that is embedded.
        texts = (
            list(map(squeezed, corpus.texts))
            if source.wording.cleaning and not corpus.targets
            else corpus.texts
        )
        passages = [
            self.passage(texts[row], corpus.target(row))
            for rows in source.chunks("Preparing to embed")
            for row in range(rows.start, rows.stop)
        ]
        vectors = embed(encoder, [passage or Passage("") for passage in passages], source.progress)
        vectors[[passage is None for passage in passages]] = np.nan
        return [Block.of_vectors(self.prefix, vectors)]

    def unavailable(self, corpus: Corpus) -> str | None:
        return super().unavailable(corpus) or _missing()

    def cannot_predict(self, corpus: Corpus, needs: list[str]) -> str | None:
        # Somebody else's model file must not start a download.
        return _missing() or (None if local_files(self.model) else f"needs {self.model}: {self._cure}")

    @property
    def _cure(self) -> str:
        return f"train once with {self.name} switched on and this model chosen, which downloads it"

    def requirements(self) -> dict[str, str]:
        return {"embeddings": 'pip install ".[embeddings]" in the Workbench folder', self.model: self._cure}


@dataclass(frozen=True)
class Embedding(_Embedding):
    name = "embedding"
    title = "Meaning"
    help = "The meaning of the text's opening 200 words or so, from a pretrained model (a 90 MB download)."
    example = 'puts "cheap pills" near "discount medicine"'

    def passage(self, text: str, target: Span | None) -> Passage | None:
        return Passage(text[: LONGEST * _CHARACTERS_A_WORD]) if text and not text.isspace() else None


@dataclass(frozen=True)
class TargetEmbedding(_Embedding):
    name = "target-embedding"
    title = "Its meaning"
    section = "Around the target"
    needs_target = True
    help = "The meaning of the target in its context, from a pretrained model (a 90 MB download)."
    example = 'puts "served lunch" near "served dessert"'

    window: int = option(16, "Words that the model reads on each side of the target.", low=1, high=60)

    def passage(self, text: str, target: Span | None) -> Passage | None:
        if target is None:
            return None
        start, end = target
        reach = self.window * _CHARACTERS_A_WORD
        before = text[max(start - reach, 0) : start].split()[-self.window :]
        after = text[end : end + reach].split()[: self.window]
        # Some tokenisers make the space before a word part of it.
        return Passage((" " if before else "") + text[start:end], " ".join(before), " " + " ".join(after))
