"""The learner that fine-tunes a pretrained encoder."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
import psutil

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError, missing_extra
from workbench.engine.base.memory import memory_limit
from workbench.engine.base.number_format import byte_size
from workbench.engine.base.options import option
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.features.embeddings.catalogue import CATALOGUE, SMALL
from workbench.engine.features.embeddings.download import will_download_weights
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.cost import Cost
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.neural.transformer.network import FineTuned
from workbench.engine.learners.neural.transformer.pretrained import LoadedEncoder, loaded_encoder
from workbench.engine.learners.neural.transformer.training import SCORING_SHARE, FineTuning, TrainingOptions
from workbench.engine.learners.neural.transformer.windows import LONGEST
from workbench.engine.learners.parameters import Parameters

# In word pieces. A word's sense seldom depends on more than its own sentence and the next.
_TEXT_LENGTH, _SENSE_LENGTH = 256, 64
# To tell the cost, training is tried for this long, and at least twice.
_TRIAL_SECONDS, _MOST_TRIAL_UPDATES = 2.5, 30
# PyTorch keeps work space for each shape of batch, so training takes about this much more than its trial.
_GROWTH_BYTES = 0.7e9
_DEVICES = {"cpu": "the processor", "cuda": "the graphics card", "mps": "Apple's graphics processor"}


@dataclass(frozen=True)
class Transformer(Learner):
    """Minimises -Σ ln p(y|x) by AdamW, over all of a pretrained encoder but its table of word pieces.

    p(y|x) is the softmax of a linear layer over the mean of the encoder's last layer: the mean over the
    text's pieces, or over those of its target word. With several labels a text, each has a sigmoid instead.
    """

    name = "transformer"
    title = "Fine-tuned transformer"
    help = "Takes a network that was trained on a great deal of text, and trains it further on your labels."
    example = 'It knows that "dull" is like "boring", even if only one of them is in your texts.'
    reads = "targeted text"
    shows = frozenset({"contributions", "phrases", "before training"})
    linear = False
    costly = True
    shares_target_words = True
    weight_label = "score"

    model: str = option(
        SMALL.name,
        "The pretrained network (encoder) to start from. Give its name on the Hugging Face hub, or a "
        "folder that holds its weights in safetensors form. A larger one is often more accurate, but "
        "slower.",
        label="Encoder",
    )
    epochs: int | None = option(
        None,
        "How many passes to make over the training data. The model from the best pass is kept, so more "
        "passes mainly cost time. Auto makes more passes when there are few texts.",
        kind="int",
        label="Epochs",
        low=1,
        high=1000,
        usual=(1, 10),
        auto=True,
    )
    rate: float | None = option(
        None,
        "How far the weights move in the largest steps of training (with the AdamW optimiser). Too high a "
        "rate destroys what the encoder already knows, and too low a rate learns little. Auto suits it to "
        "the size of the encoder.",
        kind="float",
        label="Learning rate",
        low=1e-7,
        high=0.1,
        usual=(1e-5, 1e-3),
        log=True,
        auto=True,
        advanced=True,
    )
    batch_size: int = option(
        16,
        "How many texts are used in each step of training. A larger batch needs more memory, and gives "
        "fewer steps in each pass.",
        label="Batch size",
        low=1,
        high=1024,
        usual=(8, 64),
        advanced=True,
    )
    length: int | None = option(
        None,
        "The most word pieces (words or parts of words) that are read at once. Raise it to read more of a "
        f"long text, which takes longer. Auto is {_TEXT_LENGTH}, or {_SENSE_LENGTH} for word senses.",
        kind="int",
        label="Length",
        low=8,
        high=LONGEST,
        usual=(32, 512),
        log=True,
        auto=True,
        advanced=True,
    )
    device: str = option(
        "auto",
        "Where training runs. Auto uses a graphics card or Apple's graphics processor, if there is one. "
        "With cpu, it always uses the main processor.",
        label="Device",
        choices=("auto", "cpu"),
        advanced=True,
    )
    precision: str = option(
        "auto",
        "How precisely numbers are stored in training. bfloat16 is less precise than float32, but quicker "
        "on hardware that supports it. Auto uses it on such hardware.",
        label="Precision",
        choices=("auto", "float32", "bfloat16"),
        advanced=True,
    )
    # The classes from lowest to highest. The label scheme gives it.
    order: tuple[str, ...] = ()

    @classmethod
    def refusal(cls, data: OfKind) -> str:
        return "" if data.has_text else f"{cls.name} reads text, and this corpus has {data.kind}. Choose svm."

    def obstacle(self) -> str:
        lacking = missing_extra("transformers", "torch", "transformers", "onnx", "onnxruntime")
        return f"{self.title} {lacking}." if lacking else ""

    def for_several_labels(self) -> Learner:
        return self

    def for_order(self, order: tuple[str, ...]) -> Learner:
        return replace(self, order=order)

    def for_sentences(self) -> Learner:
        return TransformerTagger().with_values(self.values())

    def download(self) -> str:
        if self.obstacle() or not will_download_weights(self.model):
            return ""
        # The default encoder comes in both its forms.
        sizes = {each.name: each.megabytes * (1 + (each is SMALL)) for each in CATALOGUE}
        size = f", up to {sizes[self.model]} MB," if self.model in sizes else ""
        return f"The encoder {self.model}{size} must first be downloaded from Hugging Face. No text is sent."

    def _training(self, encoder: LoadedEncoder, dataset: Dataset, progress: Progress) -> FineTuning:
        senses = dataset.sentences is None and dataset.X[0].target is not None
        length = self.length or (_SENSE_LENGTH if senses else _TEXT_LENGTH)
        options = TrainingOptions(self.epochs, self.rate, self.batch_size, length, self.order)
        return FineTuning(options, encoder, dataset, progress)

    def _refuse_obstacle(self) -> None:
        if reason := self.obstacle():
            raise WorkbenchError(reason)

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        self._refuse_obstacle()
        with loaded_encoder(self.model, self.device, self.precision, progress) as encoder:
            training = self._training(encoder, dataset, progress)
            settled = {"epochs": training.epochs, "rate": training.rate, "length": training.graph.length}
            chosen = {name: value for name, value in settled.items() if getattr(self, name) != value}
            for snapshot in training.snapshots(progress):
                facts = {"best epoch": snapshot.best_epoch} if snapshot.best_epoch else {}
                yield replace(snapshot, chosen=chosen, facts=facts)

    def cost(self, jobs: Sequence[tuple[Self, Dataset, Array]], progress: Progress) -> Cost:
        """Found by trying a few real steps, whose result is thrown away."""
        self._refuse_obstacle()
        with loaded_encoder(self.model, self.device, self.precision, progress) as encoder:
            progress.update("Timing a few steps of training")
            trainings = [each._training(encoder, dataset, progress) for each, dataset, _ in jobs]
            largest = max(trainings, key=lambda each: len(each.learnt))
            pace = _seconds_for_a_piece(largest, progress)
            scored = sum(int(largest.graph.cutter.windows(X, progress).lengths.sum()) for *_, X in jobs)
        seconds = pace * (sum(each.work for each in trainings) + SCORING_SHARE * scored) + 2 * len(jobs)
        size = sum(each.nbytes for each in largest.graph.weights.values())
        # This process will hold the best epoch's weights and the latest, and ONNX Runtime's work space.
        memory = largest.peak_bytes + psutil.Process().memory_info().rss + 2 * size + _GROWTH_BYTES
        how = f"{_DEVICES[encoder.device]}{', in bfloat16' * encoder.bfloat16}"
        notes = [
            f"It trains on {how}" + f", for {counted(largest.epochs, 'epoch')}" * (len(jobs) == 1) + ".",
            f"A trained model takes {byte_size(size)}.",
            *largest.warnings,
        ]
        if memory > memory_limit():
            notes.append("That may be more memory than this computer can spare. Choose a smaller encoder.")
        return Cost(seconds, memory, tuple(notes))

    def before_training(self, parameters: Parameters, progress: Progress) -> Parameters:
        self._refuse_obstacle()
        if note := self.download():
            raise WorkbenchError(f"{note} Press Train to do that.")
        network = cast(FineTuned, parameters)
        with loaded_encoder(self.model, "cpu", "float32", progress) as encoder:
            own = {"length": network.encoder.length, "tagging": network.encoder.tagging}
            return replace(network, encoder=replace(encoder.original, **own))  # type: ignore[arg-type]


@dataclass(frozen=True)
class TransformerTagger(Transformer):
    """Labels each sentence as a whole, so that no tag follows one that it cannot follow."""

    tags_sentences = True


def _seconds_for_a_piece(training: FineTuning, progress: Progress) -> float:
    training.begin(progress)
    batches, lengths = training.shuffled_batches(), training.windows.lengths
    # The first steps are slow, as they make room. The longest batch shows how much they will need.
    for batch in (batches[0][:2], max(batches, key=lambda each: lengths[each].sum())[-6:]):
        training.update(batch, 0, progress)
    usual = np.mean([lengths[each].sum() for each in batches])
    started, pieces = time.perf_counter(), 0
    batches.sort(key=lambda each: abs(lengths[each].sum() - usual))
    for count, batch in enumerate(batches[:_MOST_TRIAL_UPDATES], 1):
        training.update(batch, 0, progress)
        pieces += int(lengths[batch].sum())
        if count > 1 and time.perf_counter() - started > _TRIAL_SECONDS:
            break
    return (time.perf_counter() - started) / pieces
