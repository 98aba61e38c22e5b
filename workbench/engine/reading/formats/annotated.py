"""The labels in the JSON that annotation tools export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.tokens.columns import TAG

_DOCCANO_KEYS = {"id", "data", "label", "Comments"}


def plain_record(record: dict[str, Any], source: SourceFile, place: str) -> dict[str, Any] | None:
    """A tool's record with its labels under a plain key, or None for one to leave out."""
    if isinstance(record.get("data"), dict) and record.keys() & {"annotations", "completions"}:
        return _label_studio(record, source, place)
    if "_task_hash" in record and record.get("answer") in ("reject", "ignore"):
        source.session.skip_row(source.name, place, "not accepted in Prodigy")
        return None
    if "_task_hash" in record:
        return _prodigy(record)
    if isinstance(record.get("fields"), dict) and "responses" in record:
        return _argilla(record, source, place)
    if questions := [key.removesuffix(".responses") for key in record if key.endswith(".responses")]:
        answers = {each: _agreed(record[f"{each}.responses"] or [], source, place) for each in questions}
        plain = {key: value for key, value in record.items() if key.partition(".")[0] not in answers}
        return plain | _as_labels(answers)
    if "tokens" in record and (tokens := _as_lists(_dicts(record["tokens"]))):
        return {key: value for key, value in record.items() if key != "tokens"} | tokens
    if isinstance(cats := record.get("cats"), dict):
        return record | {"cats": [name for name, value in cats.items() if value in (True, "1", "1.0")]}
    if isinstance(notes := record.get("annotations"), list) and "label" not in record:
        # A note with offsets is a span, and is kept whole.
        labels = [
            note if note.keys() & {"start", "start_offset"} else note["label"]
            for note in _dicts(notes)
            if "label" in note
        ]
        if notes and not labels:
            return record
        return {key: value for key, value in record.items() if key != "annotations"} | {"label": labels}
    if isinstance(record.get("data"), str) and record.keys() <= _DOCCANO_KEYS:
        return {"text" if key == "data" else key: value for key, value in record.items()}
    return record


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _prodigy(task: dict[str, Any]) -> dict[str, Any]:
    # A task in which nothing was marked may have no "spans".
    if "spans" not in task and task.keys() & {"accept", "label"}:
        return {"text": task.get("text"), "label": task.get("accept", task.get("label"))}
    chosen = {"label": task["accept"]} if "accept" in task else {}
    return {"text": task.get("text"), "spans": task.get("spans") or [], **chosen}


def _as_lists(tokens: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """From an object for each token, a list of the words and a list of each kind of tag."""
    first = tokens[0] if tokens else {}
    word = next((key for key in ("orth", "token", "word", "text", "form") if key in first), None)
    kinds = [key for key in ("pos", "tag", "label", "ner") if word and key in first]
    lists: dict[str, list[Any]] = {key: [token.get(key) for token in tokens] for key in kinds}
    return lists and {"tokens": [token.get(word or "") for token in tokens], **lists}


def as_objects(values: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    """An object for each text, from the shapes in which spaCy and NLTK keep their training data."""
    for number, value in values:
        match value:
            case [str(text), dict(notes)] if notes.keys() & {"entities", "cats", "spans"}:
                yield number, {"text": text, **notes}
            case {"paragraphs": [{"sentences": list()}, *_] as paragraphs}:
                inner = (_dicts(paragraph.get("sentences")) for paragraph in _dicts(paragraphs))
                yield from ((number, {"tokens": each.get("tokens")}) for each in chain.from_iterable(inner))
            case [dict(), *_] if _as_lists(_dicts(value)):
                yield number, {"tokens": value}
            case [list(words), list(tags)] if len(words) == len(tags) and (len(tags) > 3 or _are_tags(tags)):
                yield number, {"tokens": words, "tags": tags}
            case [[str(), str(), *_], *_] if all(isinstance(each, list) and each for each in value):
                yield number, {"tokens": [each[0] for each in value], "tags": [each[-1] for each in value]}
            case _:
                yield number, value


def _are_tags(items: list[Any]) -> bool:
    return all(isinstance(item, str) and TAG.fullmatch(item) for item in items)


def with_rejections(values: Iterable[tuple[int, Any]]) -> Iterable[tuple[int, Any]]:
    """Where Prodigy asked about one label throughout, a rejection is the other class."""
    values = iter(values)
    first = list(islice(values, 1))
    if not (first and isinstance(first[0][1], dict) and "_task_hash" in first[0][1]):
        return chain(first, values)
    every = [*first, *values]
    records = _dicts([value for _, value in every])
    if len({str(each.get("label")) for each in records}) == 1 and not any(
        "accept" in each for each in records
    ):
        for each in records:
            if each.get("answer") == "reject" and isinstance(each.get("label"), str):
                each |= {"answer": "accept", "label": f"not {each['label']}"}
    return every


def _agreed(answers: Any, source: SourceFile, place: str) -> Any:
    if not isinstance(answers, list):
        return answers
    if any(other != answers[0] for other in answers):
        sentence = "annotations disagree in <count>, so the most common one was kept (in a tie, the first)"
        source.session.tally(f"{source.name}: {sentence}", "task", place)
    return max(answers, key=answers.count, default=None)


def _as_labels(answers: dict[str, Any]) -> dict[str, Any]:
    return {name if name == "label" else f"label {name}": answer for name, answer in answers.items()}


def _argilla(record: dict[str, Any], source: SourceFile, place: str) -> dict[str, Any]:
    """Responses are listed by question, or in the older form by person. Suggestions are no answers."""
    responses, given = record["responses"], defaultdict(list)
    if isinstance(responses, dict):
        pairs = [(question, each) for question, listed in responses.items() for each in _dicts(listed)]
    else:
        people = [each for each in _dicts(responses) if each.get("status") != "discarded"]
        pairs = [
            pair for each in people if isinstance(each.get("values"), dict) for pair in each["values"].items()
        ]
    for question, each in pairs:
        if isinstance(each, dict) and each.get("status") != "discarded":
            given[question].append(each.get("value"))
    answers = {question: _agreed(listed, source, place) for question, listed in given.items()}
    return {
        "id": record.get("id"),
        **record["fields"],
        "metadata": record.get("metadata"),
        **_as_labels(answers),
    }


def _label_studio(task: dict[str, Any], source: SourceFile, place: str) -> dict[str, Any]:
    made = [
        one
        for one in _dicts(task.get("annotations") or task.get("completions"))
        if not one.get("was_cancelled")
    ]
    made = [one for one in made if one.get("ground_truth")] or made
    chosen = _agreed([found for one in made if (found := _choices(one))], source, place) or {}
    # What was imported under the name of a question is not the annotator's answer.
    data = {
        f"imported {key}" if key in ("label", *chosen) else key: value for key, value in task["data"].items()
    }
    labels = {f"label {question}": labels for question, labels in chosen.items()}
    spans = _agreed([_spans(one) for one in made], source, place)
    # An annotation with no result says that the text has no spans.
    marked = {"spans": spans} if spans or (made and not chosen) else {}
    return {"id": task.get("id")} | data | labels | marked


def _spans(annotation: dict[str, Any]) -> list[dict[str, Any]]:
    values = _dicts([result.get("value") for result in _dicts(annotation.get("result"))])
    return sorted((value for value in values if "start" in value), key=lambda value: str(value["start"]))


def _choices(annotation: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for result in _dicts(annotation.get("result")):
        value = result.get("value")
        if isinstance(value, dict) and "start" not in value:
            paths = value.get("taxonomy")
            leaves = (
                [path[-1] for path in paths if isinstance(path, list) and path]
                if isinstance(paths, list)
                else None
            )
            if labels := value.get("choices") or leaves or value.get("rating"):
                found[str(result.get("from_name", ""))] = labels
    return found
