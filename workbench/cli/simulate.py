"""`workbench simulate`."""

from typing import Annotated, Any

from typer import Option

from workbench.cli.flags import AsJson, CodebookPath, CorpusPaths, Reading, RecipeFlags, TestPath, with_groups
from workbench.cli.output import print_json, print_rows, print_warnings, showing_progress
from workbench.engine.workflows.codebooks import unread_codebook
from workbench.engine.workflows.few_labels import simulate_on
from workbench.engine.workflows.project_corpus import uncounted

_MOST_PRINTED = 15


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    labels: Annotated[int, Option(metavar="N", help="How many texts to label.")],
    test: TestPath = None,
    strategy: Annotated[
        str, Option(metavar="useful|random", help="How the next text to label is chosen.")
    ] = "useful",
    check: Annotated[
        int, Option(metavar="K", help="Also show the score that K random checks would estimate.")
    ] = 0,
    codebook: CodebookPath = None,
    as_json: AsJson = False,
) -> None:
    """Simulate labelling a corpus. See how the score grows with the number of labels.

    The corpus's labels are hidden, and then revealed as if you were giving them.
    """
    with showing_progress() as progress:
        corpus, other = reading.sources(paths, test, codebook).read(progress)
        recipe = choices.build(corpus, from_codebook=bool(codebook))
        found, split = simulate_on(corpus, other, recipe, labels, strategy, check, progress)
    warnings = [
        *corpus.warnings,
        *(other.warnings if other else ()),
        *split.warnings,
        *uncounted(corpus, other),
        *(unread_codebook(recipe) if codebook else ()),
    ]
    metric, points = found.metric, list(zip(found.curve, found.scores, strict=True))
    if as_json:
        result: dict[str, Any] = {
            "curve": [
                {"labels": count, "accuracy": accuracy, metric.key: score}
                for (count, accuracy), score in points
            ]
        }
        if found.estimate:
            result |= {
                "estimate": found.estimate.evaluation.accuracy,
                "interval": found.estimate.evaluation.interval,
                "main_score": found.estimate.evaluation.main.to_json(),
            }
        print_json(result | {"evaluated": len(split.dev), "recipe": recipe.to_json(), "warnings": warnings})
        return
    some = points[:: -(1 + len(points) // _MOST_PRINTED)][::-1]
    some = some if some[0] == points[0] else [points[0], *some]
    print_rows(
        [
            ("labels", f"{split.score_name(metric.title)} on {len(split.dev):,}"),
            *((f"{count:,}", metric.written(score)) for (count, _), score in some),
        ]
    )
    if found.estimate:
        main = found.estimate.evaluation.main
        ends = metric.written_range(main.interval)
        print(f"{check:,} random checks would show {main.written} (95% interval {ends}).")
    print_warnings(warnings)
