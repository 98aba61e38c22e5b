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
        str, Option("--codebook", metavar="FILE", help="A table with each class's name and description.")
    ],
    server: Annotated[
        str, Option(metavar="URL", help=f"The address of the server's API, such as {EXAMPLE_ADDRESS}.")
    ],
    model: Annotated[str, Option(metavar="NAME", help="The name of the language model on that server.")],
    out: Annotated[
        Path, out_option("predictions", "Save the texts with their labels, and where each label came from")
    ],
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Ask about only the first N texts.")] = None,
    examples: Annotated[
        int,
        Option(
            metavar="N", min=0, max=MOST_EXAMPLES, help="Show N labelled texts of each class as examples."
        ),
    ] = 0,
    prompt: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=f"A file of your own instructions. In it, {CLASSES} is replaced by the list of classes.",
        ),
    ] = None,
    at_once: Annotated[
        int, Option(metavar="N", min=1, max=64, help="How many requests to send at the same time.")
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
        f"Labelled {counted(counts['labelled'], 'text')} and saved {printable(out)}. Failed: "
        f"{counts['failed']:,}. Replies reused from an earlier run: {counts['from_cache']:,}."
    )
    print(
        "Nobody has checked these labels. To find out how good they are, open the file in "
        "Workbench and check 50 texts at random."
    )
    print_warnings(warnings)
