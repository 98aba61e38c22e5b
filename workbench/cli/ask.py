"""`workbench ask`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.consent import AllowHttp, TerminalSender, Yes
from workbench.cli.flags import AsJson, CorpusPaths, Reading, destination, out_option, with_groups
from workbench.cli.output import print_json, print_warnings, printable, showing_progress
from workbench.engine.asking.client import AT_ONCE
from workbench.engine.asking.prompt import CLASSES, MOST_EXAMPLES
from workbench.engine.asking.server import EXAMPLE_ADDRESS, Server
from workbench.engine.base.phrases import counted
from workbench.engine.workflows.ask import ask_about_file, read_instructions, read_to_ask, write_asked


@with_groups
def command(
    paths: CorpusPaths,
    reading: Reading,
    codebook: Annotated[
        str, Option("--codebook", metavar="FILE", help="The table of class names and descriptions.")
    ],
    server: Annotated[
        str, Option(metavar="URL", help=f"The base address of the API, such as {EXAMPLE_ADDRESS}.")
    ],
    model: Annotated[str, Option(metavar="NAME", help="The language model, as the server names it.")],
    out: Annotated[Path, out_option("predictions", "Write the columns with the label and its origin")],
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Ask about only the first N texts.")] = None,
    examples: Annotated[
        int,
        Option(
            metavar="N", min=0, max=MOST_EXAMPLES, help="Show N labelled texts of each class as examples."
        ),
    ] = 0,
    prompt: Annotated[
        Path | None,
        Option(metavar="FILE", help=f"Your own instructions, in which {CLASSES} stands for the classes."),
    ] = None,
    at_once: Annotated[
        int, Option(metavar="N", min=1, max=64, help="How many requests run side by side.")
    ] = AT_ONCE,
    yes: Yes = False,
    allow_http: AllowHttp = False,
    as_json: AsJson = False,
) -> None:
    """Label texts with a language model on a server. It asks before it sends anything."""
    chosen, target = Server(server, model), destination("predictions", out)
    with showing_progress() as progress:
        instructions = read_instructions(prompt) if prompt else ""
        corpus = read_to_ask(reading.sources(paths, codebook=codebook), target, progress)
        notes = [f"Assumed: {printable(line)}" for line in reading.assumed]
        sender = TerminalSender([server], yes, allow_http, at_once, notes)
        result = ask_about_file(
            corpus, chosen, sender, progress, instructions=instructions, examples=examples, limit=limit
        )
        warnings = [*corpus.warnings, *result.replies.warnings]
        write_asked(result, out, progress, warnings.append)
    if as_json:
        print_json(result.to_json() | {"warnings": warnings})
        return
    counts = result.to_json()
    print(
        f"Labelled {counted(counts['labelled'], 'text')} and saved {printable(out)}. "
        f"Failed: {counts['failed']:,}. Stored from before: {counts['from_cache']:,}."
    )
    print("Nobody has checked these labels. To measure them, open the file and check 50 at random.")
    print_warnings(warnings)
