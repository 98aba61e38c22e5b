"""Vectors from a pretrained encoder, which knows words that the training data never showed."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.engine.base.errors import missing_extra
from workbench.engine.base.options import option
from workbench.engine.base.parallel import thread_count
from workbench.engine.base.phrases import rough_time
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block
from workbench.engine.features.embeddings.catalogue import CATALOGUE, SMALL, Listed
from workbench.engine.features.embeddings.download import fetch_files
from workbench.engine.features.embeddings.encoder import MOST_WINDOWS, EncodingOptions, Passage, encoder_for
from workbench.engine.features.embeddings.lazy_vectors import LazyVectors
from workbench.engine.features.embeddings.model_files import local_files, without_transformers
from workbench.engine.features.embeddings.revisions import EncoderRevision
from workbench.engine.features.embeddings.settings import USUAL_LENGTH
from workbench.engine.features.embeddings.vector_cache import share_cached
from workbench.engine.features.templates.base import Preset, Template
from workbench.engine.features.text.cleaning import squeezed
from workbench.engine.features.text.source import Source

# No word piece is this long, so text cut at this many characters a word loses nothing that would be read.
_CHARACTERS_A_WORD = 24
# A text too long to split into pieces at once is read in stretches of this many characters.
_STRETCH = 4000
_CHARACTERS_A_PIECE = 4.2
_SAMPLED = 300
# Importing PyTorch and sentence-transformers.
_LOADING_SECONDS = 8
# The vectors' length beside words of length 1, and the labels per class at which the two are equal.
_LEAST_WEIGHT, _MOST_WEIGHT, _EVEN_AT = 0.5, 2.0, 120


def _missing() -> str | None:
    return missing_extra("embeddings", "onnxruntime", "tokenizers", "huggingface_hub")


@dataclass(frozen=True)
class Pretrained(Template):
    follows_wording = False
    entries_each = 384
    earlier_defaults = (("weight", 0.7),)

    model: str = option(
        SMALL.name,
        "The pretrained model (encoder) to use. Give its name on the Hugging Face hub, and it is "
        "downloaded once. Or give a folder that holds a model.",
        advanced=True,
    )
    weight: float | None = option(
        None,
        "How much the meaning counts, compared with the words. Raise it to rely more on the meaning. Auto "
        "uses a higher value when there are few labels.",
        kind="float",
        low=0.01,
        high=100,
        usual=(0.3, 4),
        log=True,
        auto=True,
    )
    version: int = option(  # type: ignore[misc]
        2,
        "Leave this at 2. Version 1 is there for older models: it reads only the first 256 word pieces, "
        "and ignores most of the encoder's own settings.",
        low=1,
        high=2,
        advanced=True,
    )
    # Set only to predict with a form of the model that training would no longer choose.
    revision: EncoderRevision | None = field(default=None, repr=False)

    def vector_length(self, per_class: float) -> float:
        if self.weight is not None:
            return self.weight
        return float(np.clip((_EVEN_AT / per_class) ** 0.25, _LEAST_WEIGHT, _MOST_WEIGHT))

    @property
    def encoding(self) -> EncodingOptions:
        return EncodingOptions(self.version)

    @property
    def is_installed(self) -> bool:
        """Whether the libraries that run an encoder are."""
        return not _missing()

    @abstractmethod
    def passage(self, text: str, target: Span | None) -> Passage | None:
        """What to embed, or None for a document that has no vector."""

    def blocks(self, source: Source) -> list[Block]:
        corpus = source.corpus
        files = self.revision and self.revision.files(self.model)
        encoder = encoder_for(files or fetch_files(self.model, source.progress))
        # Blanks must not use up what is embedded.
        texts = (
            list(map(squeezed, corpus.texts))
            if source.wording.cleaning and not corpus.targets
            else corpus.texts
        )
        vectors = LazyVectors(
            encoder, self.encoding, len(corpus), lambda row: self.passage(texts[row], corpus.target(row))
        )
        return [replace(Block.of_vectors(self.prefix, vectors.values), fill=vectors.fill)]

    def stamp(self) -> Hashable:
        files = None if _missing() else local_files(self.model)
        return files and files.stamp()

    def needs(self, corpus: Corpus) -> list[str]:
        files = local_files(self.model)
        return list(EncoderRevision.from_files(files)) if files else []

    def as_trained(self, needs: list[str]) -> Template:
        revision = None if _missing() else EncoderRevision.from_saved(needs)
        return (
            replace(self, revision=revision)
            if revision and revision.files(self.model) != local_files(self.model)
            else self
        )

    def unavailable(self, corpus: Corpus) -> str | None:
        return super().unavailable(corpus) or _missing()

    def cannot_predict(self, corpus: Corpus, needs: list[str]) -> str | None:
        # Somebody else's model file must not start a download.
        if missing := _missing():
            return missing
        if revision := EncoderRevision.from_saved(needs):
            return revision.fault(self.model, self.name)
        return None if local_files(self.model) else f"needs {self.model}: {self._cure}"

    @property
    def _cure(self) -> str:
        return f"train once with {self.name} switched on and this model chosen, which downloads it"

    def requirements(self) -> dict[str, str]:
        return {"embeddings": "run workbench install embeddings", self.model: self._cure}

    @property
    def listed(self) -> list[Listed]:
        return [each for each in CATALOGUE if (each.for_targets if self.needs_target else each.for_texts)]

    def seconds(self, corpus: Corpus, encoder: Listed) -> float:
        """About how long an encoder would take over the documents that it has not read before."""
        rows = np.unique(np.linspace(0, len(corpus) - 1, _SAMPLED).astype(int)).tolist()
        passages = [found for row in rows if (found := self.passage(corpus.texts[row], corpus.target(row)))]
        pieces = sum(
            min(each.size / _CHARACTERS_A_PIECE + 2, MOST_WINDOWS * USUAL_LENGTH) for each in passages
        )
        files = None if _missing() else local_files(encoder.name)
        new = 1 - share_cached(encoder_for(files), passages, self.encoding) if files else 1
        loading = _LOADING_SECONDS if new and encoder.needs_transformers else 0
        return loading + new * pieces * len(corpus) / len(rows) / (encoder.rate * thread_count())

    def presets(self, corpus: Corpus) -> list[Preset]:
        def offer(encoder: Listed) -> Preset:
            here = not _missing() and local_files(encoder.name)
            size = f"{encoder.megabytes} MB" + ("" if here else " to download")
            lacking = not here and encoder.needs_transformers and without_transformers()
            return Preset(
                encoder.title,
                {"model": encoder.name},
                f"{size} · {rough_time(self.seconds(corpus, encoder))}",
                encoder.name,
                "Each greyed model " + lacking + "." if lacking else "",
            )

        return list(map(offer, self.listed))


@dataclass(frozen=True)
class Embedding(Pretrained):
    name = "embedding"
    title = "Meaning"
    help = (
        "The meaning of the whole text, as a list of numbers (an embedding). It comes from a pretrained "
        "model, which is a download of 90 MB or more."
    )
    example = '"cheap pills" and "discount medicine" get similar numbers'

    prompt: str = option(
        "",
        "Words to put before each text, in place of the encoder's own prompt. Some encoders need this: "
        'the E5 models expect "query:".',
        advanced=True,
    )

    @property
    def encoding(self) -> EncodingOptions:
        # A form drops the blank that a prompt ends in.
        return EncodingOptions(self.version, self.prompt + " " * (self.prompt[-1:].strip() != ""))

    def passage(self, text: str, target: Span | None) -> Passage | None:
        if not text or text.isspace():
            return None
        if self.version == 1:
            return Passage(text[: USUAL_LENGTH * _CHARACTERS_A_WORD])
        if len(text) > MOST_WINDOWS * _STRETCH:
            starts = np.linspace(0, len(text) - _STRETCH, MOST_WINDOWS).astype(int).tolist()
            text = " ".join(text[start : start + _STRETCH] for start in starts)
        return Passage(text)


@dataclass(frozen=True)
class TargetEmbedding(Pretrained):
    name = "target-embedding"
    title = "Its meaning"
    section = "Around the target"
    needs_target = True
    help = (
        "The meaning of the target word in its sentence, as a list of numbers (an embedding). It comes "
        "from a pretrained model, which is a download of 90 MB or more."
    )
    example = '"served lunch" and "served dessert" get similar numbers'

    window: int = option(
        16,
        "How many words the encoder reads on each side of the target. Raising it gives more context, and "
        "takes longer.",
        low=1,
        high=60,
    )

    def passage(self, text: str, target: Span | None) -> Passage | None:
        if target is None:
            return None
        start, end = target
        reach = self.window * _CHARACTERS_A_WORD
        before = text[max(start - reach, 0) : start].split()[-self.window :]
        after = text[end : end + reach].split()[: self.window]
        # Some tokenisers make the space before a word part of it.
        return Passage((" " if before else "") + text[start:end], " ".join(before), " " + " ".join(after))


def vector_template(corpus: Corpus) -> Pretrained:
    return TargetEmbedding() if corpus.has_senses else Embedding()
