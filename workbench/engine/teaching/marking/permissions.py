"""What a hand-in may do only if the teacher says so, and how much time and memory it gets."""

from dataclasses import dataclass, replace
from typing import Literal

from workbench.engine.base.messages import Message
from workbench.engine.base.options import Configurable, option
from workbench.engine.model.recipe import Recipe

NeedKind = Literal["template", "encoder", "server", "slow learner"]
# Work with an encoder, a server or a slow learner gets this many times the usual time and memory.
SLOW_TIME, SLOW_MEMORY = 15, 2

_RISKS = {
    "template": "This is a student's Python code. Workbench cannot limit what it does. It can read, "
    "change, delete or send away any of your files, including the teacher's file with the correct answers. "
    "Read the code before you allow it.",
    "encoder": "Workbench downloads this encoder from the Hugging Face hub if it is not on this "
    "computer. If the name is that of a folder, Workbench reads that folder.",
    "server": "Your test texts, and some of the student's texts, are sent to this address. Whoever runs the "
    "server can read them and can choose the answers.",
    "slow learner": "Each hand-in that uses it may take many minutes.",
}


@dataclass(frozen=True)
class Need:
    kind: NeedKind
    name: str
    # Of a template's file.
    checksum: str = ""

    @property
    def risk(self) -> str:
        """What the teacher agrees to by allowing it."""
        return _RISKS[self.kind]

    @property
    def refusal(self) -> Message:
        name = f"{self.name:.200}"
        if self.kind == "template":
            cure = "It is Python code. If you trust it, {give run_templates}."
            return Message(f"Its own template {name} was not run.", cure)
        if self.kind == "slow learner":
            return Message(
                f"Its learner, {name}, is slow and was not started.", "To train it, {give train_slow}."
            )
        cure = "If you trust it, {give reach} with that name."
        return Message(f"It needs the {self.kind} {name}, which you have not allowed.", cure)


def needs_of(recipe: Recipe) -> list[Need]:
    """By convention, an option `model` names an encoder, and an option `server` a server."""
    templates = recipe.features.templates
    found = [Need("template", each.file.name, each.file.sha256) for each in templates if each.file]
    # A learner that asks a server is costly only for that.
    if recipe.learner.costly and not recipe.learner.values().get("server"):
        found.append(Need("slow learner", recipe.learner.name))
    for values in (each.values() for each in (*(own for own in templates if not own.file), recipe.learner)):
        if server := values.get("server"):
            found.append(Need("server", str(server)))
        elif model := values.get("model"):
            found.append(Need("encoder", str(model)))
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Permissions:
    """Nothing is allowed unless it is named here, by itself or by its kind."""

    needs: frozenset[Need] = frozenset()
    kinds: frozenset[NeedKind] = frozenset()

    def allow(self, need: Need) -> bool:
        return need.kind in self.kinds or need in self.needs


@dataclass(frozen=True)
class MarkingLimits(Configurable):
    name = "marking"

    seconds: float = option(
        120.0,
        "A hand-in that takes longer than this is stopped.",
        low=1,
        high=86_400,
        usual=(10, 3600),
        log=True,
        label="Seconds",
    )
    memory: float = option(
        2.0,
        "A hand-in that needs more memory than this, in GB, is stopped.",
        low=0.25,
        high=1024,
        usual=(0.5, 32),
        log=True,
        label="Memory, GB",
    )

    def for_slow_work(self) -> "MarkingLimits":
        return replace(
            self, seconds=min(SLOW_TIME * self.seconds, 86_400), memory=min(SLOW_MEMORY * self.memory, 1024)
        )
