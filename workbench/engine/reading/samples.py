"""The small corpora that come with Workbench."""

from dataclasses import dataclass
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import bundled

PREFIX = "sample:"
PROVENANCE = (
    "An AI language model wrote and labelled the samples. Use them to learn Workbench, not to judge its "
    "accuracy."
)


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str
    file: str
    # Rows 1 and 2, 3 and 4 and so on mirror each other, and stay on one side of a split.
    paired: bool = False
    labelled: bool = True

    @property
    def path(self) -> Path:
        return bundled("sample_corpora") / self.file


SAMPLES = (
    Sample("spam", "Spam or ham", "Short messages. “Ham” is mail that is not spam.", "spam.csv"),
    Sample("plant", "Senses of “plant”", "Does the word mean a living thing or a factory?", "plant.csv"),
    Sample("serve", "Senses of “serve”", "Seven senses of one verb, where grammar matters.", "serve.csv"),
    Sample("topics", "Topics", "Sports, politics or something else.", "topics.csv"),
    Sample(
        "word-order",
        "Word order",
        "Sentences that differ only in word order.",
        "word-order.csv",
        True,
    ),
    Sample("names", "Names", "Sentences in which the names are marked.", "names.conll"),
    Sample(
        "tickets",
        "Tickets",
        "Support tickets: messages to a shop, with no labels.",
        "tickets.csv",
        labelled=False,
    ),
)


def sample_named(path: str | Path) -> Sample | None:
    """The sample that sample:NAME stands for, or None for any other path."""
    if not str(path).startswith(PREFIX):
        return None
    for sample in SAMPLES:
        if str(path) == PREFIX + sample.name:
            return sample
    choices = ", ".join(PREFIX + sample.name for sample in SAMPLES)
    raise WorkbenchError(f"There is no {path}. Choose from: {choices}.")
