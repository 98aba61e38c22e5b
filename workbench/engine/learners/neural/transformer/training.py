"""One fine-tuning: the rows that it holds out, the order of its batches, and what it makes of the result."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import percent
from workbench.engine.base.phrases import rough_time
from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Snapshot
from workbench.engine.learners.dataset import Dataset, Scored
from workbench.engine.learners.holdout import assign_folds
from workbench.engine.learners.neural.transformer.network import FineTuned
from workbench.engine.learners.neural.transformer.phrases import candidates
from workbench.engine.learners.neural.transformer.pretrained import LoadedEncoder
from workbench.engine.learners.parameters import Parameters, ScoredPhrases
from workbench.engine.learners.sequence.chain import best_possible, possible_in
from workbench.engine.learners.wrappers.per_label import LabelScores, best_cut, choose_thresholds

# In texts or sentences. A tenth is held out, but no more than the most, and none of fewer than the fewest.
_MOST_HELD, _FEWEST_TO_HOLD_OUT, _ENOUGH_TO_TRUST = 500, 50, 100
# With epochs left to auto, training aims at this many updates, and some more for each class.
_UPDATES, _UPDATES_FOR_A_CLASS, _FEWEST_EPOCHS, _MOST_EPOCHS = 600, 10, 2, 10
# The held-out rows are scored after each epoch, and between them until that has been done this often.
_SCORINGS = 8
_WARM_UP = 0.1
# Later epochs take smaller steps and are usually better, so an earlier one must lead by more than noise. This
# over the root of the held-out count is the standard error of an accuracy of 90%.
_NOISE = 0.3
# So many batches are sorted by length together, so that little of each is padding.
_SORTED_TOGETHER = 50
# A batch goes through the network in parts of about so many pieces, which bounds the memory.
_PIECES_AT_ONCE = {"cpu": 1024, "mps": 2048, "cuda": 4096}
# The rate that suits MiniLM. Wider and deeper encoders need less.
_RATE, _WIDTH, _LAYERS = 1e-4, 384, 6
_PHRASES, _NEVER = 600, -1e4
# Scoring a piece takes about this share of the time that learning from it takes.
SCORING_SHARE = 0.35


@dataclass(frozen=True)
class TrainingOptions:
    """The learner's, with None for each that was left to "auto"."""

    epochs: int | None
    rate: float | None
    batch_size: int
    length: int
    order: tuple[str, ...]


class FineTuning:
    """The output layer has a unit for each class. With several target words, each word has its own units."""

    def __init__(
        self, options: TrainingOptions, encoder: LoadedEncoder, dataset: Dataset, progress: Progress
    ) -> None:
        self.dataset, self._process, self._batch_size = dataset, encoder.process, options.batch_size
        self._at_once, self._random = _PIECES_AT_ONCE[encoder.device], np.random.default_rng(dataset.seed)
        tagging, self._several = dataset.sentences is not None, dataset.y.ndim == 2
        length = min(options.length, encoder.original.length)
        self.graph = replace(encoder.original, length=length, tagging=tagging)
        self.windows = self.graph.cutter.windows(dataset.X, progress)
        self._possible = possible_in(dataset) if tagging and not options.order else None
        self._tasks = np.zeros(len(dataset.y), np.intp) if dataset.tasks is None else dataset.tasks
        self._lay_out_units(options.order)
        self.learnt, self.held = self._divided()
        self.updates_an_epoch = math.ceil(len(self.learnt) / options.batch_size)
        wanted = (_UPDATES + _UPDATES_FOR_A_CLASS * len(self._unit_classes)) / self.updates_an_epoch
        self.epochs = options.epochs or min(max(round(wanted), _FEWEST_EPOCHS), _MOST_EPOCHS)
        usual = _RATE * min(_WIDTH / encoder.width * (_LAYERS / encoder.layers) ** 0.5, 1)
        self.rate = options.rate or float(f"{usual:.2g}")
        self._scorings_an_epoch = min(math.ceil(_SCORINGS / self.epochs), self.updates_an_epoch)
        # The most memory that the training process has reported.
        self.peak_bytes = 0

    def _lay_out_units(self, order: Sequence[str]) -> None:
        y, count = self.dataset.y, len(self.dataset.classes)
        self._kind = "several labels" if self._several else "ordered" if order else "one label"
        units, self._unit_of_row = np.arange(count), y
        if not self._several:
            units, self._unit_of_row = np.unique(self._tasks * count + y, return_inverse=True)
        self._unit_tasks, self._unit_classes = np.divmod(units, count)
        steps = np.unique([order.index(name) if order else 0 for name in self.dataset.classes], False, True)[
            1
        ]
        self._unit_steps = (1 + steps[self._unit_classes]).astype(np.int32)

    def _divided(self) -> tuple[Array, Array]:
        """The windows to learn from, and those held out. Copies stay together, and so does each sentence."""
        dataset, firsts = self.dataset, [each[0][0] for each in self.windows.documents]
        held = np.zeros(len(firsts), bool)
        if len(firsts) >= _FEWEST_TO_HOLD_OUT:
            fold_of = assign_folds(dataset, max(10, math.ceil(len(firsts) / _MOST_HELD)))
            if dataset.sentences is not None:
                bounds = dataset.inputs.bounds
                fold_of = np.repeat(np.minimum.reduceat(fold_of, bounds[:-1]), np.diff(bounds))
            held = fold_of[firsts] == 0
            # One large group of copies would take too much from training.
            held &= held.mean() < 0.3
        return np.flatnonzero(~held), np.flatnonzero(held)

    def _wanted(self, rows: Rows) -> Array:
        own = self._unit_of_row[rows]
        return own if self._several else own[:, None] == np.arange(len(self._unit_classes))

    def _allowed(self, rows: Rows) -> Array:
        return (self._tasks[rows, None] == self._unit_tasks) * self._unit_steps

    def begin(self, progress: Progress) -> None:
        """The output layer starts by answering with each class's share of the training rows."""
        if self._several:
            counts = self.dataset.y.sum(axis=0)
            bias = np.log((counts + 1) / (len(self.dataset.y) - counts + 1))
        else:
            bias = np.log(np.bincount(self._unit_of_row))
        self._process.call("begin", progress, bias=bias, seed=self.dataset.seed)

    def shuffled_batches(self) -> list[Array]:
        order, size = self._random.permutation(self.learnt), self._batch_size
        stretches = np.split(order, range(_SORTED_TOGETHER * size, len(order), _SORTED_TOGETHER * size))
        order = np.concatenate(
            [each[np.argsort(self.windows.lengths[each], kind="stable")] for each in stretches]
        )
        batches = np.split(order, range(size, len(order), size))
        return [batches[at] for at in self._random.permutation(len(batches))]

    def update(self, chosen: Array, rate: float, progress: Progress) -> list[tuple[Rows, Array, float]]:
        """One step on these windows. Gives the rows, logits and summed loss of each part of the batch."""
        # Every row counts the same, whether its batch holds short sentences or long ones.
        share, parts = len(self.windows.ids) / len(self.dataset.y) / self._batch_size, []
        for batch, rows in self.windows.batches(chosen, self._at_once):
            truth = {"kind": self._kind, "wanted": self._wanted(rows), "allowed": self._allowed(rows)}
            found = self._process.call("learn", progress, share=share, **truth, **batch._asdict())
            if not math.isfinite(found["loss"]):
                raise WorkbenchError(
                    "Training diverged: the weights grew without limit. Lower the learning rate, or set "
                    "it to auto."
                )
            self.peak_bytes = found["bytes"]
            parts.append((rows, found["logits"], found["loss"]))
        self._process.call("update", progress, rate=rate)
        return parts

    @property
    def work(self) -> float:
        """The whole training, counted in pieces that are learnt from."""
        learnt, held = (int(self.windows.lengths[each].sum()) for each in (self.learnt, self.held))
        scored = self.epochs * self._scorings_an_epoch * held + 5 * _PHRASES
        return self.epochs * learnt + SCORING_SHARE * scored

    @property
    def warnings(self) -> tuple[str, ...]:
        notes = []
        if (share := self.windows.cut / len(self.dataset.y)) >= 0.05:
            notes.append(
                f"{percent(share, 0)} of the training texts are longer than {self.graph.length} word "
                "pieces, and only their start is read. To read more, raise the option length. Training "
                "will then take longer."
            )
        if not len(self.held):
            notes.append("There are too few different examples to hold any out, so the last epoch is kept.")
        return tuple(notes)

    def snapshots(self, progress: Progress) -> Iterator[Snapshot]:
        """A few for each epoch. The last has the weights of the best epoch, with its held-out scores."""
        self.begin(progress)
        total, step, started = self.epochs * self.updates_an_epoch, 0, time.monotonic()
        best: tuple[float, int, Mapping[str, Array], Scored | None] | None = None
        # A handful of held-out texts may be right by luck, before much has been learnt.
        earliest = 1 if len(self.held) >= _ENOUGH_TO_TRUST else self.epochs // 2 + 1
        for epoch in range(1, self.epochs + 1):
            batches = self.shuffled_batches()
            for stretch in np.array_split(np.arange(len(batches)), self._scorings_an_epoch):
                parts = []
                for at in stretch.tolist():
                    left = (time.monotonic() - started) * (total - step) / max(step, 1)
                    remaining = f", {rough_time(left)} left" if step >= 10 else ""
                    progress.update(
                        f"Fine-tuning: epoch {epoch} of {self.epochs}{remaining}", 0.97 * step / total
                    )
                    step += 1
                    slope = min(step / _WARM_UP, (total + 1 - step) / (1 - _WARM_UP), total) / total
                    parts += self.update(batches[at], self.rate * slope, progress)
                recent, held = self._scored(parts), self._held_out(progress)
                if step % self.updates_an_epoch == 0 and epoch >= earliest:
                    score = judge(held) if held and (judge := self.dataset.judge) else 0.0
                    if best is None or score >= best[0] - _NOISE / math.sqrt(max(len(self.held), 1)):
                        best = max(score, best[0] if best else score), epoch, self._learnt(progress), held
                snapshot = Snapshot(
                    epoch,
                    lambda held=held: self._networks(self._learnt(progress), held, 0, progress)[0],  # type: ignore[misc]
                    partial(float, sum(loss for *_, loss in parts) / len(recent.rows)),
                    passes=step / self.updates_an_epoch,
                    recent=recent,
                    held_out=held,
                    warnings=self.warnings,
                )
                if step < total:
                    yield snapshot
        assert best
        progress.update("Finding the strongest phrases", 0.97)
        networks = self._networks(best[2], best[3], _PHRASES, progress.quiet())
        final = {"by_task": networks, "best_epoch": best[1], "kept_held_out": best[3]}
        yield replace(snapshot, parameters=lambda: networks[0], **final)  # type: ignore[arg-type]

    def _learnt(self, progress: Progress) -> dict[str, Array]:
        return self._process.call("weights", progress, learnt_only=True)

    def _held_out(self, progress: Progress) -> Scored | None:
        parts = [
            (rows, self._process.call("score", progress, **batch._asdict())["logits"], 0.0)
            for batch, rows in self.windows.batches(self.held, self._at_once)
        ]
        return self._scored(parts) if parts else None

    def _scored(self, parts: Sequence[tuple[Rows, Array, float]]) -> Scored:
        """The units' logits as the scores and answers that the finished model would give."""
        rows, logits = (np.concatenate([part[at] for part in parts]) for at in (0, 1))
        rows, logits = np.sort(rows), logits[np.argsort(rows)].astype(np.float64)
        if self._several:
            scores = logits / 2
            marks = scores > best_cut(scores.ravel(), self.dataset.y[rows].ravel())
            return Scored(rows, scores, scores.argmax(axis=1), marks)
        allowed = self._allowed(rows) > 0
        logits -= (logits * allowed).sum(axis=1, keepdims=True) / allowed.sum(axis=1, keepdims=True)
        scores, (at, unit) = np.full((len(rows), len(self.dataset.classes)), _NEVER), np.nonzero(allowed)
        scores[at, self._unit_classes[unit]] = logits[at, unit]
        if self._possible is not None and self.dataset.sentences is not None:
            return Scored(rows, *best_possible(scores, self.dataset.sentences[rows], self._possible))
        return Scored(rows, scores, scores.argmax(axis=1))

    def _networks(
        self, learnt: Mapping[str, Array], held: Scored | None, phrases: int, progress: Progress
    ) -> list[Parameters]:
        """One for each target word, or just one. Between them they score about so many phrases."""
        weights = {name: learnt.get(name, each) for name, each in self.graph.weights.items()}
        encoder, y, networks = replace(self.graph, weights=weights), self.dataset.y, list[Parameters]()
        layer = np.vstack([learnt["output"], learnt["bias"]]).astype(np.float64)
        tasks = np.unique(self._tasks).tolist()
        for task in tasks:
            units, rows = np.flatnonzero(self._unit_tasks == task), np.flatnonzero(self._tasks == task)
            own = np.ascontiguousarray(layer[:, units])
            # A label's score is half its log-odds, and the scores of rival classes add up to 0.
            own = own / 2 if self._several else own - own.mean(axis=1, keepdims=True)
            marks = y if self._several else y[rows, None] == self._unit_classes[units]
            found = (
                candidates(self.dataset.X[rows], marks, phrases // len(tasks), progress) if phrases else []
            )
            network = FineTuned(
                encoder, own[:-1], own[-1], ScoredPhrases((), np.empty((0, len(units)))), self._possible
            )
            networks.append(network.with_phrases(found, progress))
        if not self._several:
            return networks
        thresholds = choose_thresholds(held.scores, y[held.rows]) if held else np.zeros(y.shape[1])
        return [LabelScores(networks[0], thresholds, bool(y.any(axis=1).all()))]
