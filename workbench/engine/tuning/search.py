"""A climb from one recipe to its better neighbours, in which each challenger races the leader fold by fold.

Decisions are taken in a fixed order from the trials' results alone. Spare slots run the trials likely to be
wanted next, so more threads or a cluster get further within the budget but take the same path.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import chain
from time import monotonic

import numpy as np

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.significance import Gain
from workbench.engine.model.metrics import ACCURACY, Metric
from workbench.engine.model.recipe import Recipe
from workbench.engine.tuning.moves import Move
from workbench.engine.tuning.trials import Executor, Trial, TrialResult

# Bars for z, the gain in the main score over its standard error. A race ends early beyond the first two.
_HOPELESS, _CERTAIN = -1.0, 3.0
_BETTER = 0.75
# The start is given up only for a leader that beats it at the one-sided 5% level.
_TO_LEAVE_START = 1.645
# A race between near equals is called once this many texts or sentences have been scored.
_ENOUGH_UNITS = 4000
_SLOWEST_TRIAL_SHARE = 0.25
# The final run, with its features, takes about this many times the slowest trial on the way to it.
_FINAL_RUN_TRIALS = 2.0


@dataclass(frozen=True)
class Attempt:
    """A challenger's race against the leader of its time."""

    recipe: Recipe
    change: str
    # In the main score, over the documents scored before the race ended.
    gain: float = 0.0
    documents: int = 0
    led: bool = False
    problem: str = ""


@dataclass(frozen=True)
class SearchState:
    """The best so far. Its gain over the start was used to choose it, so it is no honest score."""

    start: Recipe
    best: Recipe
    metric: Metric = ACCURACY
    gain: float = 0.0
    attempts: tuple[Attempt, ...] = ()
    # "finished", "budget" or "cancelled", or "failed" when the executor did; empty while the search goes on.
    ended: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def tried(self) -> str:
        return f"Tried {counted(len(self.attempts), 'other recipe')}"

    @property
    def why_unchanged(self) -> str:
        """For a search whose best recipe is the one that it started from."""
        if self.attempts:
            return "Nothing that was tried was clearly better than the starting recipe."
        cure = " Raise the time limit, and search again." if self.ended == "budget" else ""
        return f"The search ended before it had tried any other recipe.{cure}"

    def describe(self) -> str:
        if self.best == self.start:
            return "the starting recipe"
        changes = "; ".join(self.best.changes_from(self.start))
        return f"{changes} ({self.metric.title} {self.metric.written_gain(self.gain)} in cross-validation)"


OnState = Callable[[SearchState], object]


class _OutOfTime(Exception):
    pass


class _ExecutorFailed(Exception):
    pass


class Search:
    def __init__(
        self, executor: Executor, folds: int, moves: Sequence[Move], seconds: float, progress: Progress
    ) -> None:
        self._executor, self._folds, self._moves, self._progress = executor, folds, moves, progress
        self._seconds, self._started = seconds, monotonic()
        self._futures: dict[Trial, Future[TrialResult]] = {}
        self._slowest = 0.0

    def run(self, start: Recipe, metric: Metric, on_state: OnState | None = None) -> SearchState:
        """Running out of time or being cancelled ends the search with the best so far."""
        self._state = SearchState(start, start, metric)
        try:
            for state in self._climb(start):
                self._state = state
                if on_state:
                    on_state(state)
        except _OutOfTime:
            return replace(self._state, ended="budget")
        except Cancelled:
            return replace(self._state, ended="cancelled")
        except _ExecutorFailed as failure:
            if not self._state.attempts:
                raise WorkbenchError(str(failure)) from failure
            return replace(self._state, ended="failed", warnings=(str(failure),))
        return replace(self._state, ended="finished")

    def _climb(self, start: Recipe) -> Iterator[SearchState]:
        first = self._outcome(Trial(start, 0), self._trials_of(chain([start], self._neighbours(start, 0))))
        if first.problem:
            raise _OutOfTime if self._left() <= 0 else WorkbenchError(first.problem)
        self._slowest = first.seconds
        leader, tried, index, idle = start, {start}, 0, 0
        while idle < len(self._moves):
            challenger = self._moves[index](leader)
            following = (index + 1) % len(self._moves)
            if challenger not in tried:
                tried.add(challenger)
                later = [each for each in self._neighbours(leader, following) if each not in tried]
                attempt = self._race(challenger, leader, _BETTER, later)
                state = replace(self._state, attempts=(*self._state.attempts, attempt))
                yield state
                if attempt.led:
                    leader, idle = challenger, 0
                    self._slowest = max(self._slowest, self._cost(leader))
                    proof = self._race(leader, start, _TO_LEAVE_START, [])
                    if proof.led:
                        yield replace(state, best=leader, gain=proof.gain)
                    # The same move again, since a step in C that helped may help twice.
                    continue
            index, idle = following, idle + 1

    def _neighbours(self, leader: Recipe, first: int) -> Iterator[Recipe]:
        return (move(leader) for move in (*self._moves[first:], *self._moves[:first]))

    def _trials_of(self, recipes: Iterator[Recipe] | Sequence[Recipe]) -> list[Trial]:
        return [Trial(recipe, fold) for recipe in recipes for fold in range(self._folds)]

    def _race(self, challenger: Recipe, holder: Recipe, bar: float, later: Sequence[Recipe]) -> Attempt:
        attempt = Attempt(challenger, "; ".join(challenger.changes_from(holder)))
        results: list[tuple[TrialResult, TrialResult]] = []
        # The next challenger's first fold is surer to be wanted than this one's last.
        spare = [*(Trial(each, 0) for each in later[:1]), *self._trials_of([challenger, *later])]
        for fold in range(self._folds):
            ours = self._outcome(Trial(challenger, fold), [Trial(holder, fold), *spare])
            theirs = ours if ours.problem else self._outcome(Trial(holder, fold), spare)
            if theirs.problem:
                return replace(attempt, problem=theirs.problem)
            results.append((ours, theirs))
            new, old = (np.vstack([each.totals for each in side]) for side in zip(*results, strict=True))
            gain = Gain.between(self._state.metric, new, old)
            z = gain.z
            enough = gain.units >= _ENOUGH_UNITS and (z >= bar or bar == _BETTER)
            if z < _HOPELESS or z > _CERTAIN or enough:
                break
        attempt = replace(attempt, gain=gain.value, documents=sum(each.documents for each, _ in results))
        if z >= bar and self._left(self._cost(challenger)) < 0:
            return replace(attempt, problem="No time was left to train it.")
        return replace(attempt, led=z >= bar)

    def _cost(self, recipe: Recipe) -> float:
        return self._futures[Trial(recipe, 0)].result().seconds

    def _left(self, trial_seconds: float = 0.0) -> float:
        """The time for searching, after setting some aside for the final run."""
        reserve = _FINAL_RUN_TRIALS * max(self._slowest, trial_seconds)
        return self._seconds - (monotonic() - self._started) - reserve

    def _outcome(self, wanted: Trial, likely: Sequence[Trial]) -> TrialResult:
        while not (wanted in self._futures and self._futures[wanted].done()):
            self._progress.update(
                f"{self._state.tried}. Best so far: {self._state.describe()}",
                min(1.0, (monotonic() - self._started) / max(self._seconds, 1e-9)),
            )
            if self._left() <= 0:
                raise _OutOfTime
            running = [future for future in self._futures.values() if not future.done()]
            for trial in (wanted, *likely):
                if len(running) >= self._executor.slots:
                    break
                if trial not in self._futures:
                    share = 1.0 if trial.recipe == self._state.start else _SLOWEST_TRIAL_SHARE
                    limit = max(share * self._seconds, 3 * self._slowest)
                    self._futures[trial] = self._executor.submit(trial, limit)
                    running.append(self._futures[trial])
            wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
        try:
            return self._futures[wanted].result()
        except WorkbenchError as error:
            raise _ExecutorFailed(str(error)) from error
