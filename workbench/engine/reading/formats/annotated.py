"""The labels in the JSON that annotation tools export."""

from typing import Any

from workbench.engine.reading.source import Source

_DOCCANO_KEYS = {"id", "data", "label", "Comments"}


def plain_record(record: dict[str, Any], source: Source, place: str) -> dict[str, Any] | None:
    """A tool's record with its labels under a plain key, or None for one to leave out."""
    if isinstance(record.get("data"), dict) and record.keys() & {"annotations", "completions"}:
        return _label_studio(record, source, place)
    if "_task_hash" in record and record.get("answer") in ("reject", "ignore"):
        source.session.skip_row(source.name, place, "not accepted in Prodigy")
        return None
    if "_task_hash" in record:
        return {"text": record.get("text"), "label": record.get("accept", record.get("label"))}
    if isinstance(cats := record.get("cats"), dict):
        return record | {"cats": [name for name, value in cats.items() if value in (True, "1", "1.0")]}
    if isinstance(notes := record.get("annotations"), list) and "label" not in record:
        labels = [note["label"] for note in notes if isinstance(note, dict) and "label" in note]
        return {key: value for key, value in record.items() if key != "annotations"} | {"label": labels}
    if isinstance(record.get("data"), str) and record.keys() <= _DOCCANO_KEYS:
        return {"text" if key == "data" else key: value for key, value in record.items()}
    return record


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _label_studio(task: dict[str, Any], source: Source, place: str) -> dict[str, Any]:
    made = [
        one
        for one in _dicts(task.get("annotations") or task.get("completions"))
        if not one.get("was_cancelled")
    ]
    made = [one for one in made if one.get("ground_truth")] or made
    answers = [found for one in made if (found := _choices(one))]
    if any(other != answers[0] for other in answers):
        sentence = (
            f"{source.name}: annotations disagree in <count>, so the commonest, or else the first, was kept"
        )
        source.session.tally(sentence, "task", place)
    chosen = max(answers, key=answers.count, default={})
    # What was imported under the name of a question is not the annotator's answer.
    data = {
        f"imported {key}" if key in ("label", *chosen) else key: value for key, value in task["data"].items()
    }
    return (
        {"id": task.get("id")} | data | {f"label {question}": labels for question, labels in chosen.items()}
    )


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
