"""One declaration of an option gives its form in the window, its flag, its validation and its JSON."""

import dataclasses
import functools
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from workbench.engine.base.errors import WorkbenchError

OptionKind = Literal["bool", "int", "float", "choice", "text", "ints", "lines"]
AUTO = "auto"
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class Option:
    """What is known of one field. `name` has hyphens; the field has underscores."""

    name: str
    kind: OptionKind
    default: Any
    help: str
    label: str = ""
    low: float = -math.inf
    high: float = math.inf
    # The useful stretch of the range, which a slider covers and a curve sweeps.
    usual: tuple[float, float] | None = None
    log: bool = False
    choices: tuple[str, ...] = ()
    # None is allowed, written "auto": the value is then chosen from the training data.
    auto: bool = False
    # Folded away in the window.
    advanced: bool = False
    # Set on a page of the window that is made for it, and so left out of forms.
    has_own_page: bool = False

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")

    def parse(self, value: Any) -> Any:
        """The checked value of a Python object, a JSON value or command-line text."""
        if self.auto and (value is None or (isinstance(value, str) and value == AUTO)):
            return None
        try:
            return self._convert(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            raise WorkbenchError(
                f'"{value}" is not a valid value for {self.name}: give {self.allowed}.'
            ) from None

    def _convert(self, value: Any) -> Any:
        match self.kind:
            case "bool":
                return _TRUTH[str(value).lower()]
            case "choice":
                text = "none" if value is None else str(value).lower().replace("_", "-")
                return {choice.lower(): choice for choice in self.choices}[text]
            case "text":
                return str(value)
            case "lines":
                lines = value.split("\n") if isinstance(value, str) else value
                return tuple(str(line) for line in lines if str(line).strip())
            case "ints":
                parts = value.split(",") if isinstance(value, str) else value
                return tuple(map(self._number, [parts] if isinstance(parts, numbers.Number) else parts))
        return self._number(value)

    def _number(self, value: Any) -> float:
        number = float(value)
        whole = self.kind != "float"
        if not (math.isfinite(number) and self.low <= number <= self.high) or (whole and number % 1):
            raise ValueError
        return int(number) if whole else number

    @property
    def allowed(self) -> str:
        """The values that the option takes, in words."""
        nouns = {"int": "a whole number", "float": "a number", "ints": "whole numbers with commas between"}
        if self.kind in nouns:
            words = nouns[self.kind]
            words += f" from {self.low:g}" if math.isfinite(self.low) else ""
            words += f" up to {self.high:.10g}" if math.isfinite(self.high) else ""
        elif self.kind == "choice":
            words = "one of " + ", ".join(self.choices)
        else:
            words = {"bool": "true or false", "text": "text", "lines": "text, with one entry on each line"}[
                self.kind
            ]
        return f"{words}, or {AUTO}" if self.auto else words


def option(default: Any, help: str, *, kind: OptionKind | None = None, **details: Any) -> Any:
    """Declare a field as an option, which gives it a control, a name in recipes and validation.

    Args:
        default: Its type is the option's, unless `kind` or `choices` says otherwise.
        help: One sentence, shown as the control's tip.
        kind: "bool", "int", "float", "choice", "text", "ints" or "lines".
        details: Those of `Option`, such as `label`, the bounds `low` and `high`, or `choices`.

    >>> @workbench.register_template
    ... class Opening(workbench.DocumentTemplate):
    ...     name = "opening"
    ...     length: int = workbench.option(2, "How many words to take.", low=1, high=5)
    ...     def features(self, document):
    ...         return document.words[: self.length]
    >>> Opening().length, Opening(length=3).length
    (2, 3)
    """
    if kind is None:
        by_type: dict[type, OptionKind] = {
            bool: "bool",
            int: "int",
            float: "float",
            str: "text",
            tuple: "lines",
        }
        kind = "choice" if "choices" in details else by_type[type(default)]
    return dataclasses.field(default=default, metadata={"option": {"kind": kind, "help": help, **details}})


def show_value(value: Any) -> str:
    """An option's value as it would be typed."""
    if value is None:
        return AUTO
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ("," if all(isinstance(part, int) for part in value) else "\n").join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)


@functools.cache
def _options_of(declaration: type[Any]) -> dict[str, Option]:
    found = (
        Option(name=field.name.replace("_", "-"), default=field.default, **field.metadata["option"])
        for field in dataclasses.fields(declaration)
        if "option" in field.metadata
    )
    return {each.name: each for each in found}


@dataclass(frozen=True)
class Configurable:
    """A frozen dataclass whose fields are declared with `option`. Values are checked as it is made."""

    name: ClassVar[str]
    help: ClassVar[str] = ""
    example: ClassVar[str] = ""

    def __post_init__(self) -> None:
        for each in self.options().values():
            object.__setattr__(self, each.field, each.parse(getattr(self, each.field)))

    @classmethod
    def options(cls) -> dict[str, Option]:
        return _options_of(cls)  # type: ignore[arg-type]

    @classmethod
    def option_named(cls, name: str) -> Option:
        try:
            return cls.options()[name.replace("_", "-")]
        except KeyError:
            cure = f"Choose from: {', '.join(cls.options())}." if cls.options() else "It has none."
            raise WorkbenchError(f'{cls.name} has no option "{name}". {cure}') from None

    def values(self) -> dict[str, Any]:
        """Every option's value by name, fit for JSON."""
        return {name: getattr(self, each.field) for name, each in self.options().items()}

    def with_values(self, values: Mapping[str, Any]) -> Self:
        return dataclasses.replace(self, **{self.option_named(name).field: values[name] for name in values})

    def applies(self, name: str) -> bool:
        """Whether an option has any effect beside the other values; the window hides it when not."""
        return True

    def conflict(self) -> str | None:
        """Why these values cannot work together, with the cure. The window disables such choices."""
        return None
