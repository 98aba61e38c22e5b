"""`workbench features`."""

from typing import Annotated

from typer import Argument, Option

from workbench.cli.flags import AsJson, TemplateFilePaths, file_templates, parse_settings
from workbench.cli.output import print_json, print_rows, showing_progress
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.of_document import document_features
from workbench.engine.model.recipe import Recipe, build_recipe


def command(
    text: Annotated[
        str,
        Argument(
            metavar="TEXT", help="A text. To study the senses of one word, mark it like this: [[word]]."
        ),
    ],
    templates: Annotated[
        str | None, Option(metavar="A,B", help="The feature templates to use, with commas between them.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="OPTION=VALUE",
            help="Set an option of the features. For one template's option, write TEMPLATE.option.",
        ),
    ] = None,
    template_file: TemplateFilePaths = None,
    as_json: AsJson = False,
) -> None:
    """List the features of one text, before weighting."""
    corpus = Corpus.from_texts([text])
    recipe = build_recipe(
        Recipe.default(corpus),
        templates=templates,
        settings=parse_settings(settings),
        own=file_templates(template_file),
    )
    if not recipe.templates:
        raise WorkbenchError("No template is switched on. Name at least one, as in --templates words.")
    with showing_progress() as progress:
        by_template = document_features(FeatureCache(corpus), recipe.features, 0, progress)
    features = {name: value for found in by_template.values() for name, value in found.items()}
    if as_json:
        print_json({"features": features})
    else:
        print_rows((name, f"{value:g}") for name, value in features.items())
