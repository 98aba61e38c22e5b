"""Rasa's training data: intents with their examples, in YAML."""

import re
from collections.abc import Iterator
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile

_ENTITY = re.compile(r"\[([^][]*)\](?:\([^()]*\)|\{[^{}]*\}|\[\{[^][]*\}\])")


def _examples(given: Any) -> Iterator[str]:
    if isinstance(given, str):
        yield from (line.strip().removeprefix("-") for line in given.splitlines())
    elif isinstance(given, list):
        texts = (each.get("text") if isinstance(each, dict) else each for each in given)
        yield from (text for text in texts if isinstance(text, str))


def _read(source: SourceFile) -> Corpus:
    import yaml

    try:
        # This loader makes only strings, lists and dictionaries, so an intent named "no" keeps its name.
        whole = yaml.load(source.text(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source.name}, line {mark.line + 1}" if mark else source.name
        raise WorkbenchError(f"{place}: this is not YAML. Correct it there.") from None
    entries = whole.get("nlu") if isinstance(whole, dict) else None
    texts, labels, seen = [], [], set()
    for entry in entries if isinstance(entries, list) else ():
        # An alias can repeat a long list without end.
        if (
            isinstance(entry, dict)
            and isinstance(entry.get("intent"), str)
            and id(entry.get("examples")) not in seen
        ):
            seen.add(id(entry.get("examples")))
            own = [
                text
                for each in _examples(entry.get("examples"))
                if (text := _ENTITY.sub(r"\1", each).strip())
            ]
            texts += own
            labels += [(entry["intent"],)] * len(own)
    return Corpus(texts, labels, [str(number) for number in range(1, len(texts) + 1)])


def _recognises(source: SourceFile) -> bool:
    lines = [line.strip() for line in source.filled_sample]
    return "nlu:" in lines and any(line.startswith("- intent:") for line in lines)


RASA = Reader("rasa", "Rasa's intents (YAML)", _recognises, _read)
