"""The encoders that the window offers and a search tries. benchmarks/encoders.py measures their rates."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Listed:
    name: str
    title: str
    megabytes: int
    # Word pieces that one core reads in a second.
    rate: int
    needs_transformers: bool = True
    for_texts: bool = True
    for_targets: bool = True


SMALL = Listed(
    "sentence-transformers/all-MiniLM-L6-v2", "Small and quick", 90, 3200, needs_transformers=False
)
CATALOGUE = (
    SMALL,
    Listed("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Multilingual", 485, 1100),
    Listed("sentence-transformers/all-mpnet-base-v2", "Best for English texts", 440, 370, for_targets=False),
    Listed("google-bert/bert-base-uncased", "Best for word senses", 440, 370, for_texts=False),
)
