"""The learner that asks a language model. Training writes its prompt, and scoring reads stored replies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from workbench.engine.asking.prompt import CLASSES, MOST_EXAMPLES, Prompt, first_examples
from workbench.engine.asking.requests import Replies, Request, require_replies
from workbench.engine.asking.server import EXAMPLE_ADDRESS, Server, checked_address
from workbench.engine.base.arrays import Array, Rows, Saved
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset, Inputs
from workbench.engine.learners.parameters import Parameters, saved_array
from workbench.engine.learners.wrappers.per_label import LabelScores

EXAMPLES = "examples in the prompt"


@dataclass(frozen=True, eq=False)
class PromptDataset(Dataset):
    """A class may have no row, since the codebook describes it."""

    codebook: Codebook = NO_CODEBOOK
    # The positions of the rows that may serve as examples, in the order in which they are taken.
    candidates: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    senses: bool = False


@dataclass(frozen=True)
class PromptLearner(Learner):
    """Minimises nothing. A language model is shown the classes and one text at a time, and names a class."""

    name = "prompt"
    title = "Prompted language model"
    help = "Asks a language model on a server that you name. It gives a class, but no probability."
    example = (
        "The language model is shown your classes, their descriptions and, if you wish, a few labelled texts."
    )
    reads = "text"
    shows = frozenset()
    linear = False
    costly = True
    asks_server = True

    server: str = option(
        "",
        f"The address of the server that runs the language model, such as {EXAMPLE_ADDRESS}. The server "
        "must offer an OpenAI-compatible API.",
        label="Server",
    )
    model: str = option("", "The language model's name, as the server lists it.", label="Model")
    examples: int = option(
        0,
        "How many labelled training texts of each class to show the language model. More examples may "
        "improve its answers, but make every request longer.",
        label="Examples per class",
        low=0,
        high=MOST_EXAMPLES,
    )
    instructions: tuple[str, ...] = option(
        (),
        f"Your own instructions, in place of the usual ones. {CLASSES} stands for the list of classes.",
        label="Instructions",
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.server:
            object.__setattr__(self, "server", checked_address(self.server))

    def obstacle(self) -> str:
        if self.server and self.model.strip():
            return ""
        return (
            f"The learner prompt has no default server. Set its option server to an address such as "
            f"{EXAMPLE_ADDRESS}, and its option model to the name of a model there."
        )

    def for_several_labels(self) -> Learner:
        return self

    def for_order(self, order: tuple[str, ...]) -> Learner:
        return self

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        assert isinstance(dataset, PromptDataset)
        classes, y, several = dataset.classes, dataset.y, dataset.y.ndim == 2
        candidates = (
            (dataset.X[at], tuple(classes[k] for k in (np.flatnonzero(y[at]) if several else [y[at]])))
            for at in dataset.candidates.tolist()
        )
        examples = first_examples((each for each in candidates if each[1]), classes, self.examples)
        prompt = Prompt.of(
            dataset.codebook, "\n".join(self.instructions), examples, several=several, senses=dataset.senses
        )
        own = PromptParameters(Server(self.server, self.model), prompt, np.eye(len(classes)))
        whole = LabelScores(own, np.zeros(len(classes)), forced=False) if several else own
        yield Snapshot(1, lambda: whole, facts={EXAMPLES: len(examples)})


@dataclass(frozen=True, eq=False)
class PromptParameters(Parameters):
    """A class that the reply names scores 1, and any other -1. With no usable reply, all score 0."""

    kind = "prompt"

    server: Server
    prompt: Prompt
    # From the prompt's classes, in code-point order, to the columns of the scores.
    mix: Array

    def requests(self, X: Array) -> list[Request]:
        return [Request(self.server, self.prompt, text) for text in X]

    def scores(self, X: Array) -> Array:
        return self.scores_for(Inputs(X))

    def scores_for(self, inputs: Inputs) -> Array:
        require_replies(requests := self.requests(inputs.X), inputs.progress)
        classes = sorted(self.prompt.classes)
        scores = np.zeros((len(requests), len(classes)))
        for at, labels in enumerate(Replies.to(requests, inputs.progress).labels):
            if labels:
                scores[at] = [1 if name in labels else -1 for name in classes]
        return scores @ self.mix

    def mixed(self, mix: Array) -> Parameters:
        return replace(self, mix=self.mix @ mix)

    def to_saved(self) -> Saved:
        facts = {"server": self.server.address, "model": self.server.model, "prompt": self.prompt.to_json()}
        return facts, {"mix": self.mix}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        facts, prompt = saved[0], Prompt.from_json(saved[0]["prompt"])
        mix = saved_array(saved, "mix", np.float64, (len(prompt.classes), classes))
        return cls(Server(str(facts["server"]), str(facts["model"])), prompt, mix)


def requests_of(parameters: Parameters, X: Array) -> list[Request]:
    """What the parameters of this learner need to score some texts."""
    own = parameters.inner if isinstance(parameters, LabelScores) else parameters
    assert isinstance(own, PromptParameters)
    return own.requests(X)
