"""The window's words for a corpus, and for the cure in a message."""

from workbench.engine.base.messages import EXTRA, Mention, Message, worded
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.runs.project import RunRecord

_MOST_CLASSES = 6
# The captions of the controls that set the engine's options.
CONTROLS = {
    "format": "Format", "encoding": "Encoding", "delimiter": "Delimiter", "quote": "Quote mark",
    "header": "Header row", "sheet": "Sheet", "key": "Key file", "multi_label": "Several labels",
    "target": "Name a target word", "map_label": "Classes", "cv": "Cross-validation",
    "open_test": "Open the test set", "join": "Join",
    "template_file": "Features > Use a template file",
}  # fmt: skip
NO_LABELS_YET = "These texts have no labels yet"
# A column is chosen by giving it a role. By the words that lead up to the option:
_GIVING_A_ROLE = {
    "Name one with": "Give the right column",
    "Give": "Give a column",
    "give": "give it",
    "name it with": "give it",
    "name them with": "give them",
    "Name the labels with": "Give the right column",
    "Name the texts with": "Give the right column",
}

SUM_HELP = "Show the arithmetic, step by step, that gives this text its scores."


def run_title(record: RunRecord) -> str:
    """A long list of templates is given as their number, since a column would cut it short."""
    names = record.run.recipe.template_names
    listed = f" on {', '.join(names)}"
    return record.title.replace(listed, f" with {len(names)} templates") if len(names) > 2 else record.title


def with_controls(message: object) -> str:
    """A message or an error, with its cure in terms of the window's controls."""
    text = message if isinstance(message, str) else str(message)
    if isinstance(text, Message) and text.options == ("multi_label",):
        return (
            f"{text.fault} To change what is learned, use “{CONTROLS['multi_label']}” in the import options."
        )
    return worded(text, _as_control)


def _as_control(mention: Mention) -> str:
    option, value, prefix = mention
    if option == EXTRA:
        return "choose “Help > Install an extra”"
    if option == "scheduler":
        return "clear the address under “Experiment > Cluster”"
    if (option, value) == ("label_column", "none"):
        return f"tick “{NO_LABELS_YET}”"
    if option.endswith("_column"):
        return f"{_GIVING_A_ROLE.get(prefix, prefix)} the role “{option.removesuffix('_column')}”".strip()
    caption = CONTROLS.get(option, option.replace("_", " ").capitalize())
    if prefix in ("a", "another"):
        return f"{prefix} {'word' if option == 'target' else caption.lower()}"
    if option == "template_file":
        return f"choose it under {caption}"
    if prefix.lower().startswith("choose") and prefix.endswith(" with"):
        return f"{prefix.removesuffix('with')}under “{caption}” in the import options"
    verb = {"give": "set", "Give": "Set"}.get(prefix, prefix)
    return f"{verb} “{caption}”{value and f' to “{_choice(option, value)}”'}".strip()


def _choice(option: str, value: str) -> str:
    """A value as its control lists it."""
    from workbench.engine.reading.read import formats

    if option == "join":
        return join_title(value)
    return formats().get(value, value) if option == "format" else value


def join_title(how: str) -> str:
    return "Line by line" if how == "line" else f"By “{how}”"


def documents(corpus: Corpus, count: int) -> str:
    return counted(count, {"tokens": "token", "numbers": "row"}.get(corpus.kind, "document"))


def tally(corpus: Corpus) -> str:
    """Such as "5 documents: ham (3), spam (1), no label (1)"."""
    commonest = sorted(corpus.class_counts.items(), key=lambda item: -item[1])
    parts = [f"{name:.30} ({count:,})" for name, count in commonest[:_MOST_CLASSES]]
    if len(commonest) > _MOST_CLASSES:
        parts.append(counted(len(commonest) - _MOST_CLASSES, "more class"))
    if unlabelled := len(corpus) - len(corpus.labelled):
        parts.append(f"no label ({unlabelled:,})")
    return f"{documents(corpus, len(corpus))}: {', '.join(parts)}"
