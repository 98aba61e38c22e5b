"""The process in which a user's template file runs, and the templates that stand in for it here.

A thread cannot be made to leave an endless loop or a sleep, and a regular expression that never ends holds
the interpreter's lock, which would freeze the window. A process can always be ended.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from io import TextIOBase
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.base.worker_process import (
    Call,
    ProcessEnded,
    ProcessKeeper,
    WorkerProcess,
    answer_calls,
    ask_parent,
)
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template, TemplateFile
from workbench.engine.features.templates.document import Document, DocumentTemplate, Gathered, TemplateFailed
from workbench.engine.features.templates.running import run_file
from workbench.engine.features.text.source import Source

# After Cancel, a call has this long to end by itself. Most do, and the next toggle then needs no new process.
_GRACE_SECONDS = 0.15
_IDLE_SECONDS = 900
# What a stand-in copies from its template's class.
_FACTS = (
    "name", "help", "example", "title", "needs_target", "version", "kind", "follows_wording", "emphasis",
    "entries_each", "absent_is_missing", "may_be_absent", "only_for_tokens",
)  # fmt: skip
_METHODS = {name for name in dir(DocumentTemplate) if not name.startswith("_")} - {*_FACTS}
_METHODS -= {"features", "file", "section"}

_processes = ProcessKeeper(lambda: WorkerProcess(__name__, os.environ), _IDLE_SECONDS)


@dataclass(frozen=True)
class FileInProcess:
    """One version of a template file. Any process can serve it, since each call brings the code."""

    file: TemplateFile
    code: bytes

    def _call(self, call: Call, progress: Progress, column: Callable[[str], Any] | None = None) -> Call:
        deadline: list[float] = []

        def watch() -> None:
            if progress.cancelled:
                deadline.append(time.monotonic() + _GRACE_SECONDS)
                if time.monotonic() > deadline[0]:
                    progress.check()

        call |= {"file": asdict(self.file), "code": self.code.decode("latin-1"), "folder": os.getcwd()}
        try:
            with _processes.borrowed() as process:
                reply = process.exchange(call, watch)
                while "printed" in reply or "needs" in reply:
                    # What a student prints must not land in a command's JSON.
                    print(reply.get("printed", ""), end="", file=sys.stderr)
                    wanted = column(reply["needs"]) if column and "needs" in reply else None
                    reply = process.exchange({"column": wanted}, watch)
        except ProcessEnded as error:
            raise WorkbenchError(
                f"Python stopped without a message while it ran {self.file.name}. Perhaps the file ends "
                "the program, or uses all the memory. Correct the file, and save it."
            ) from error
        progress.check()
        if "out of memory" in reply:
            raise MemoryError
        if "fault" in reply:
            failure = TemplateFailed(reply["fault"])
            failure.document = reply["document"]
            raise failure
        return reply

    def stand_ins(self, progress: Progress) -> list[type[Template]] | None:
        """Run the file. None means that its classes do more than `features`, and so are needed here too."""
        described = self._call({}, progress)["templates"]
        return [self._stand_in(**each) for each in described] if described else None

    def _stand_in(self, facts: dict[str, Any], options: dict[str, dict[str, Any]]) -> type[Template]:
        def declared(details: dict[str, Any]) -> Any:
            tuples: dict[str, Any] = {
                key: tuple(each) for key, each in details.items() if isinstance(each, list)
            }
            return option(**details | tuples)

        members = facts | {name: declared(details) for name, details in options.items()}
        members |= {"__annotations__": dict.fromkeys(options, Any), "__module__": "template_file"}
        return type("StandIn", (DocumentTemplate,), members | {"features": None})

    def gather(self, template: DocumentTemplate, source: Source, rows: range) -> Gathered:
        def column(name: str) -> list[Any]:
            return [getattr(Document(source, row), name) for row in rows]

        call = {"template": template.name, "values": template.values(), "documents": len(rows)}
        return Gathered(*self._call(call, source.progress, column)["gathered"])


class _SentDocument(Document):
    """Finding spans and tags takes time, so each is sent only once a template reads it, for a whole chunk."""

    def __init__(self, columns: dict[str, list[Any]], at: int) -> None:
        self._columns, self._at = columns, at

    def _sent(self, name: str) -> Any:
        if name not in self._columns:
            self._columns[name] = ask_parent({"needs": name})["column"]
        return self._columns[name][self._at]

    _id = cached_property(lambda self: self._sent("_id"))
    text = cached_property(lambda self: self._sent("text"))
    words = cached_property(lambda self: self._sent("words"))
    tags = cached_property(lambda self: self._sent("tags"))
    fields = cached_property(lambda self: self._sent("fields"))
    spans = cached_property(lambda self: list(map(tuple, self._sent("spans"))))
    target = cached_property(lambda self: (span := self._sent("target")) and tuple(span))


class _Printer(TextIOBase):
    """Passes each line on at once, so that what an endless loop prints is seen."""

    def __init__(self) -> None:
        self._held = ""

    def write(self, text: str) -> int:
        self._held += text
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        # A thread of the user's may print between two calls, when nobody listens.
        if self._held and threading.current_thread() is threading.main_thread():
            text, self._held = self._held, ""
            ask_parent({"printed": text})


def _described(kinds: list[type[Template]]) -> list[dict[str, Any]] | None:
    def is_plain(kind: type[Template]) -> bool:
        own = (vars(each) for each in kind.__mro__ if each not in DocumentTemplate.__mro__)
        return issubclass(kind, DocumentTemplate) and all(map(_METHODS.isdisjoint, own))

    def options(kind: type[Template]) -> dict[str, Any]:
        return {
            each.field: {key: value for key, value in asdict(each).items() if key != "name"}
            for each in kind.options().values()
        }

    if not all(map(is_plain, kinds)):
        return None
    return [
        {"facts": {name: getattr(kind, name) for name in _FACTS}, "options": options(kind)} for kind in kinds
    ]


def _run_alone(code: bytes, file: TemplateFile) -> list[type[Template]]:
    """This process serves many files. Whether their names clash is for the parent to say."""
    before = set(TEMPLATES.names())
    try:
        return run_file(code, file)
    finally:
        for name in set(TEMPLATES.names()) - before:
            TEMPLATES.remove(name)


def serve() -> None:
    loaded: dict[tuple[str, str], list[Any]] = {}

    def work(call: Call) -> Call:
        file = TemplateFile(**call["file"])
        if (key := (file.path, file.sha256)) not in loaded or "template" not in call:
            loaded[key] = _run_alone(call["code"].encode("latin-1"), file)
        if "template" not in call:
            return {"templates": _described(loaded[key])}
        kind = next(each for each in loaded[key] if each.name == call["template"])
        columns: dict[str, list[Any]] = {}
        documents = (_SentDocument(columns, at) for at in range(call["documents"]))
        return {"gathered": kind().with_values(call["values"])._gather(documents, call["documents"] == 1)}

    def answer(call: Call) -> Call:
        sys.stdout = sys.stderr = printer = _Printer()  # type: ignore[assignment]
        with contextlib.suppress(OSError):
            os.chdir(call["folder"])
        try:
            return work(call)
        except WorkbenchError as error:
            return {"fault": str(error), "document": getattr(error, "document", "")}
        except MemoryError:
            return {"out of memory": True}
        finally:
            printer.flush()

    answer_calls(answer)
