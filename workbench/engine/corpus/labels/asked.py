"""How a corpus remembers that a language model was asked about its texts."""

from dataclasses import dataclass
from typing import Any

# The answer of a text whose reply named no class. It gives no label, and counts as wrong in a check.
NO_ANSWER = ("(no answer)",)


@dataclass(frozen=True)
class AskedWith:
    """The model and the prompt behind a corpus's answers. It holds neither an address nor a key."""

    model: str = ""
    instructions: str = ""
    # How many labelled texts of each class the prompt showed.
    examples: int = 0
    # Of the server and the whole prompt, to tell whether a later asking goes on with this one.
    digest: str = ""

    @classmethod
    def from_json(cls, saved: Any) -> "AskedWith":
        return cls(
            str(saved["model"]), str(saved["instructions"]), int(saved["examples"]), str(saved["digest"])
        )
