"""Filling the kernel cache in child processes: a compile cannot be cancelled, and stalls the window."""

import contextlib
import functools
import gc
import hashlib
import importlib.util
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.base.worker_process import end_process
from workbench.engine.jit.kernels import cache_folder

NOTICE = "First launch: compiling for this computer. This happens once."
_ENGINE = Path(__file__).resolve().parents[1]
_POLL_SECONDS = 0.02


@functools.cache
def _identity() -> str:
    """Changes with this code, this numba and this Python."""
    numba = importlib.util.find_spec("numba")
    sources = [*_ENGINE.rglob("*.py"), *([Path(numba.origin)] if numba and numba.origin else [])]
    changed = sorted(path.stat().st_mtime_ns for path in sources)
    described = f"{_ENGINE} {changed} {sys.version} {sys.prefix}"
    return hashlib.blake2b(described.encode(errors="replace"), digest_size=8).hexdigest()


def _stamp(stage: str) -> Path:
    """A file that exists once a stage has been compiled."""
    return user_folder("cache") / "kernels" / f"{stage}-{_identity()}"


def _record(stage: str) -> None:
    sizes = {str(path): path.stat().st_size for path in cache_folder().rglob("*.nb[ci]")}
    _stamp(stage).parent.mkdir(exist_ok=True)
    _stamp(stage).write_text(json.dumps(sizes), encoding="utf-8")


def _is_compiled(stage: str) -> bool:
    """Whether the stage's stamp is there, and none of the files that it lists has been cut or removed."""
    try:
        sizes = json.loads(_stamp(stage).read_bytes())
        return all(os.path.getsize(path) >= size for path, size in sizes.items())
    except (OSError, ValueError):
        return False


class WarmUp:
    """Two children compile side by side: first what a default run needs, then all the rest."""

    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._awaited: list[tuple[subprocess.Popen[bytes], Path]] = []

    def start(self) -> None:
        environment = os.environ | {"WORKBENCH_CACHE_DIR": str(user_folder("cache"))}
        for side in _SIDES:
            if not _is_compiled(f"{side}-rest"):
                if not _is_compiled(f"{side}-first"):
                    with contextlib.suppress(OSError):
                        _stamp(f"{side}-first").unlink()
                # -P keeps the working folder, which may be a downloaded corpus, off the import path.
                command = [sys.executable, "-P", "-m", __name__, side]
                quiet = subprocess.DEVNULL
                child = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment)
                self._children.append(child)
                self._awaited.append((child, _stamp(f"{side}-first")))

    @property
    def compiling(self) -> bool:
        """Whether a default run must still wait. If a child fails, this process compiles for itself."""
        return any(child.poll() is None and not stamp.exists() for child, stamp in self._awaited)

    @property
    def finished(self) -> bool:
        return all(child.poll() is not None for child in self._children)

    def wait(self, progress: Progress) -> None:
        while self.compiling:
            progress.update(NOTICE)
            time.sleep(_POLL_SECONDS)

    def stop(self) -> None:
        for child in self._children:
            end_process(child)


def _compile_features() -> None:
    from workbench.engine.model.recipe import Recipe
    from workbench.engine.reading.read import read_corpus
    from workbench.engine.runs.experiment import Experiment

    for sample in ("spam", "serve", "names"):
        corpus = read_corpus([f"sample:{sample}"])
        experiment, recipe = Experiment(corpus), Recipe.default(corpus)
        recipe = recipe.token_by_token or recipe
        recipe = recipe.with_templates([*recipe.templates, "trigrams", "char-ngrams", "negation", "length"])
        space, _ = experiment.matrix(recipe, corpus.labelled, Progress())
        space.transform(experiment.cache, corpus.labelled[:5], Progress())
        space.transform(Experiment(corpus.take([0])).cache, corpus.labelled[:1], Progress())
        space.search(space.names([0])[0])
        space.to_saved()
    for sample, learner in (("names", "crf"), ("names", "structured-perceptron"), ("word-order", "cnn")):
        corpus = read_corpus([f"sample:{sample}"])
        recipe = Recipe.default(corpus).with_learner(learner).with_settings({"epochs": 1})
        Experiment(corpus).fit(recipe, corpus.labelled, Progress()).predict(["a text"])


def _compile_learners(everything: bool) -> None:
    import numpy as np
    import scipy.sparse

    from workbench.engine.learners import LEARNERS, learners_for
    from workbench.engine.learners.dataset import Dataset
    from workbench.engine.model.recipe import DEFAULT_LEARNER

    X = scipy.sparse.random(60, 40, 0.2, "csr", np.float32, np.random.default_rng(0))
    for numeric in (False, True) if everything else (False,):
        for name in [each.name for each in learners_for(None)] if everything else [DEFAULT_LEARNER]:
            for classes in (2, 3):
                y = np.arange(60, dtype=np.int32) % classes
                problem = Dataset(X, y, tuple("abc"[:classes]), numeric=numeric)
                LEARNERS[name]().solve(problem, Progress()).scores(X)


def _feature_side(everything: bool) -> None:
    from workbench.engine.features.priming import prime_strings

    if everything:
        _compile_features()
    else:
        prime_strings()


def _learner_side(everything: bool) -> None:
    """The default learner compiles quickly, so this side takes half of the feature kernels too."""
    from workbench.engine.corpus.corpus import Corpus
    from workbench.engine.corpus.splitting.near_copies import near_copies
    from workbench.engine.features.priming import prime_counts

    _compile_learners(everything)
    prime_counts()
    near_copies(Corpus.from_texts(["a text"]), Progress())


_SIDES: dict[str, Callable[[bool], None]] = {"features": _feature_side, "learners": _learner_side}


def _compile(side: str) -> None:
    gc.disable()
    _SIDES[side](False)
    _record(f"{side}-first")
    if hasattr(os, "nice"):
        os.nice(19)
    gc.enable()
    _SIDES[side](True)
    _record(f"{side}-rest")


if __name__ == "__main__":
    _compile(sys.argv[1])
