"""What either way of running an encoder must offer."""

from abc import ABC, abstractmethod

from workbench.engine.base.arrays import Array
from workbench.engine.features.embeddings.settings import Settings


class EncoderBackend(ABC):
    """Thread-safe. `ids` are windows of one length, by word pieces, so nothing is ever padded."""

    settings: Settings
    # Word pieces in one call: enough to be efficient, and few enough for a cancel to be prompt.
    batch: int

    @abstractmethod
    def pieces(self, text: str, special: bool = False) -> list[int]: ...

    @abstractmethod
    def states(self, ids: Array) -> Array:
        """A vector for each piece."""

    @abstractmethod
    def pooled(self, ids: Array, prompted: int) -> Array:
        """A vector for each window, of which the first `prompted` pieces are the prompt's."""

    def without_windows(self, texts: list[str], prompt: str) -> Array | None:
        """The texts' vectors, from a model that has no word pieces in context and so no length."""
        return None
