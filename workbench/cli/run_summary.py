"""A run as `train` and `tune` print it."""

from pathlib import Path
from typing import Any

from workbench.cli.output import print_rows, telling_cost
from workbench.engine.base.number_format import percent
from workbench.engine.base.options import show_value
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import FIT_TO_CHOSEN
from workbench.engine.model.file import save_model
from workbench.engine.runs.checks import NO_ESTIMATE
from workbench.engine.runs.run import Run
from workbench.engine.runs.target_words import by_part_of_speech, by_word


def save_run_model(run: Run, path: Path | None, progress: Progress, *, refit: bool = False) -> str:
    """Save the run's model if there is a path, and say what it learnt from."""
    if path is None:
        return ""
    model = run.full_model(progress, telling_cost(progress)) if refit else run.model(progress)
    save_model(model, path, progress)
    return f"{path}, which was trained on {model.learnt_from}"


def run_json(run: Run) -> dict[str, Any]:
    scored = run.evaluation
    result: dict[str, Any] = {
        "main_score": run.main_score,
        "accuracy": run.accuracy,
        "macro_f1": run.macro_f1,
        "evaluated": run.evaluated,
        "features": run.features,
        "scored_on": run.split.scored_on if scored else None,
        "interval": scored.interval if scored else None,
        "baseline": scored.baseline if scored else None,
        "chosen": run.chosen,
        "facts": run.facts,
        "recipe": run.recipe.to_json(),
        "warnings": run.warnings,
    }
    if run.split.chosen:
        unknown = dict.fromkeys(("accuracy", "macro_f1", "interval", "baseline"))
        result |= unknown | {"fit_to_chosen_labels": run.accuracy}
    result |= dict.fromkeys(run.figures) if run.split.chosen else run.figures
    if scored and run.recipe.decision.vote:
        result["accuracy_before_vote"] = scored.without_vote.accuracy
    for key, parts in (("words", by_word(run)), ("parts_of_speech", by_part_of_speech(run))):
        if parts:
            result[key] = {
                name: {"accuracy": part.accuracy, "baseline": part.baseline, "evaluated": len(part)}
                for name, part in parts.items()
            }
    if run.history:
        result["history"] = [
            vars(each) | {"train": each.train.to_json(), "dev": each.dev and each.dev.to_json()}
            for each in run.history
        ]
    return result


def print_run(run: Run, saved: str = "") -> None:
    if run.history:
        _print_history(run)
    if words := by_word(run) | {f"all {name}": part for name, part in by_part_of_speech(run).items()}:
        table = [
            (word, len(part), percent(part.accuracy), percent(part.baseline)) for word, part in words.items()
        ]
        print_rows([("word", "scored", "accuracy", "commonest sense"), *table, ("", "", "", "")])
    lines = [
        ("Recipe", run.recipe.describe()),
        ("Split", run.split.describe()),
    ]
    lines += [("Features", f"{run.features:,}")] if run.features else []
    lines += [(f"Chosen {name}", show_value(value)) for name, value in run.chosen.items()]
    lines += [(name.capitalize(), f"{value:,.6g}") for name, value in run.facts.items()]
    print_rows(lines + _score_lines(run) + ([("Saved", saved)] if saved else []))


def _score_lines(run: Run) -> list[tuple[str, str]]:
    """The main score comes first."""
    metric, lines = run.metric, list[tuple[str, str]]()
    if scored := run.measured:
        main, where = scored.main, f"on {run.estimate.checks}" if run.estimate else _scored_on(run)
        lines += [
            (metric.heading, f"{main.written} {where} (95% interval {metric.written_range(main.interval)})"),
            ("Baseline", f"{metric.written(main.baseline)} by the best answer that ignores the text"),
            *(
                (each.metric.heading, f"{each.written} (baseline {each.metric.written(each.baseline)})")
                for each in map(scored.score, scored.metrics[1:])
            ),
        ]
        lines += [("", run.caveat)] if run.caveat and not run.split.chosen else []
        lines += [("Before the vote", scored.without_vote.main.written)] if run.recipe.decision.vote else []
    elif run.split.chosen:
        lines.append((metric.heading, f"not known. {NO_ESTIMATE}"))
    if run.split.chosen and run.evaluation:
        lines.append((FIT_TO_CHOSEN.capitalize(), run.evaluation.main.written))
    return lines


def _scored_on(run: Run) -> str:
    split = run.split
    return "by cross-validation" if split.folds else f"on the {split.scored_in_words} set"


def _print_history(run: Run) -> None:
    metric = run.metric
    table = [
        (
            each.epoch,
            "" if each.objective is None else f"{each.objective:.6g}",
            "" if each.mistakes is None else each.mistakes,
            *(metric.written(part.to_json()[metric.key]) if part else "" for part in (each.train, each.dev)),
        )
        for each in run.history
    ]
    print_rows([("epoch", "objective", "mistakes", "training", "held out"), *table, ("",) * 5])
