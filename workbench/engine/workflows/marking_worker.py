"""The processes in which hand-ins are opened and trained, each under a limit of time and memory.

A hand-in is a stranger's file, so the teacher's own process never opens one. A worker is given the test
texts without their labels, and sends back its model's answers.
"""

import contextlib
import gc
import os
import queue
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.engine.asking.client import send
from workbench.engine.asking.keys import NO_KEY, VARIABLE, key_for
from workbench.engine.asking.requests import Sending, sending_through
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memory import memory_limit
from workbench.engine.base.messages import Message
from workbench.engine.base.parallel import thread_count
from workbench.engine.base.progress import Progress
from workbench.engine.base.worker_process import Call, ProcessEnded, WorkerProcess, answer_calls
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_order
from workbench.engine.features.templates.files import load_templates
from workbench.engine.learners.cost import agree, refuse
from workbench.engine.model.predicting import predict
from workbench.engine.runs.experiment import Experiment
from workbench.engine.storage.corpus_packing import Packer, Unpacker
from workbench.engine.storage.project_file import load_project
from workbench.engine.teaching.hand_in import chosen_run
from workbench.engine.teaching.marking.answer_key import ModelAnswers
from workbench.engine.teaching.marking.leaks import leaked_texts
from workbench.engine.teaching.marking.permissions import MarkingLimits
from workbench.engine.teaching.marking.submission import Submission
from workbench.engine.writing.archive import DamagedArchive

_GB = 1e9
_MOST_CLASSES_SHOWN = 500


def packed(corpus: Corpus) -> Call:
    packer = Packer(Progress())
    return {"corpus": packer.corpus(corpus), **dict(packer.members(Progress()))}


def unpacked(message: Call) -> Corpus:
    return Unpacker(dict(message), Progress()).corpus(message["corpus"])


def _read(call: Call) -> Call:
    """What the hand-in says, and one document of each class, by which the test texts can be read alike."""
    project, _ = load_project(call["path"], Progress(), with_sources=False)
    corpus = project.corpus
    first = {label: row for row, label in reversed(list(enumerate(corpus.y.tolist())))}
    specimen = corpus.take(sorted(first.values())[:_MOST_CLASSES_SHOWN])
    specimen = replace(specimen, texts=[text[:100] for text in specimen.texts], tags=None)
    if specimen.targets:
        specimen = replace(specimen, targets=[(0, 0)] * len(specimen))
    return {"submission": Submission.of(project).to_json(), **packed(specimen)}


def _send(allowed: list[str], sending: Sending, progress: Progress) -> None:
    """Only a key that the teacher has stored for this very address is sent, and never unencrypted."""
    if sending.server.address not in allowed:
        raise WorkbenchError(f"It needs the server {sending.server.address}, which you have not allowed.")
    send(sending, NO_KEY if sending.risk else key_for(sending.server), progress)


def _train(call: Call) -> Call:
    progress, test = Progress(), unpacked(call)
    for file in call["templates"]:
        # Whatever a student's code writes beside itself then goes away with the rest.
        os.chdir(os.path.dirname(file))
        load_templates(file, in_this_process=True)
    project, _ = load_project(call["path"], progress, with_sources=False)
    record = chosen_run(project)
    assert record is not None
    run, corpus = record.run, project.corpus
    # The student may have gone on to merge classes, for example, which made another task of it.
    if (corpus.classes, corpus.kind) != (run.corpus.classes, run.corpus.kind):
        corpus = run.corpus
    if (corpus.has_sequences, corpus.has_text) != (test.has_sequences, test.has_text):
        raise WorkbenchError(f"It was trained on {corpus.kind}, but your test texts are {test.kind}.")
    experiment = Experiment(with_order(corpus, run.recipe.decision.order or corpus.order), one_recipe=True)
    experiment.check(run.recipe)
    model = experiment.fit(run.recipe, corpus.learnable, progress, consent=agree if call["slow"] else refuse)
    with sending_through(partial(_send, call["servers"])):
        found = predict(model, test, progress)
    leaked = leaked_texts(corpus, test, np.array(call["given"], np.int64), progress)
    return ModelAnswers(tuple(model.classes), found.predicted, found.marks, leaked).to_json()


def _answer(call: Call) -> Call:
    if call["work"] == "start":
        return {}
    try:
        return {"read": _read, "train": _train}[call["work"]](call)
    except MemoryError:
        return {"problem": "It ran out of memory."}
    except WorkbenchError as error:
        # The path is that of a copy, and the cure was written for the student.
        problem = str(error).replace(f"Cannot open {call['path']}: ", "")
        if isinstance(error, DamagedArchive):
            problem = "The file is damaged, or is not a Workbench project."
        return {"problem": problem[:1].upper() + problem[1:]}
    except Exception as error:
        # A file can be wrong in ways that nothing looks for.
        return {"problem": f"It could not be used ({type(error).__name__}: {error})."}
    finally:
        gc.collect()


def serve() -> None:
    answer_calls(_answer)


class MarkingWorkers:
    """A few processes, each of which serves many hand-ins: starting one takes longer than most training."""

    def __init__(self, limits: MarkingLimits) -> None:
        self._limits = limits
        self._idle = queue.LifoQueue[WorkerProcess | None]()
        for _ in range(max(min(thread_count(), int(memory_limit() / _GB / limits.memory)), 1)):
            self._idle.put(None)

    @contextlib.contextmanager
    def _shared(self, progress: Progress) -> Iterator[WorkerProcess]:
        process, reusable = self._idle.get(), False
        try:
            process = process or _started(self._limits, 1, progress)
            yield process
            # What one hand-in left behind must not count against the next.
            reusable = process.memory < self._limits.memory * _GB / 2
        finally:
            if process and not reusable:
                process.end()
            self._idle.put(process if reusable else None)

    def ask(self, call: Call, progress: Progress, *, alone: bool = False, slow: bool = False) -> Call:
        """The worker's reply, or a `WorkbenchError` that says why there is none.

        Work that is done `alone` gets a process that no other hand-in has used or will use.
        """
        limits = self._limits.for_slow_work() if slow else self._limits
        if alone or slow:
            process = _started(limits, thread_count() if slow else 1, progress)
            try:
                reply = _within(limits, process, call, progress)
            finally:
                process.end()
        else:
            with self._shared(progress) as process:
                reply = _within(limits, process, call, progress)
        if "problem" in reply:
            raise WorkbenchError(" ".join(str(reply["problem"]).split())[:500])
        return reply

    def close(self) -> None:
        while not self._idle.empty():
            if process := self._idle.get():
                process.end()


def _started(limits: MarkingLimits, threads: int, progress: Progress) -> WorkerProcess:
    """A process whose imports are done, so that they do not count against a hand-in's time."""
    progress.check()
    chosen: dict[str, object] = {
        "WORKBENCH_THREADS": threads,
        "OPENBLAS_NUM_THREADS": 1,
        "WORKBENCH_MEMORY_GB": limits.memory,
    }
    # The key in the environment is for whichever server the teacher types, and not for a student's.
    chosen[VARIABLE] = ""
    process = WorkerProcess(__name__, os.environ | {name: str(value) for name, value in chosen.items()})
    try:
        process.exchange({"work": "start"}, progress.check)
    except BaseException as error:
        process.end()
        if isinstance(error, ProcessEnded):
            raise WorkbenchError(
                "Workbench could not start a process to train it. Close other programs, and try again."
            ) from error
        raise
    return process


def _within(limits: MarkingLimits, process: WorkerProcess, call: Call, progress: Progress) -> dict[str, Any]:
    deadline = time.monotonic() + limits.seconds

    def watch() -> None:
        progress.check()
        if time.monotonic() > deadline:
            cause = f"It was stopped at the limit of {limits.seconds:g} seconds."
            raise WorkbenchError(Message(cause, "To allow more, {give seconds}."))
        if process.memory > limits.memory * _GB:
            cause = f"It was stopped at the limit of {limits.memory:g} GB of memory."
            raise WorkbenchError(Message(cause, "To allow more, {give memory}."))

    try:
        return process.exchange(call, watch)
    except ProcessEnded as error:
        raise WorkbenchError("The process that was training it stopped unexpectedly.") from error
