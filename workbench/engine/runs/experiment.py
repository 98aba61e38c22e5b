"""A corpus with what has been computed from it, so that the next recipe costs only what changed."""

import hashlib
import json
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from workbench.engine.base.arrays import Rows, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memo import Memo
from workbench.engine.base.parallel import map_in_turn, map_threads
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.seal import USED_CHECKS, Seal
from workbench.engine.corpus.splitting.splits import HANDFUL, Split, make_split, units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.features.space import NO_TEMPLATE, FeatureSpace
from workbench.engine.learners.codebook.learner import UNLABELLED
from workbench.engine.learners.cost import Consent, refuse
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.prompting import EXAMPLES
from workbench.engine.model.classifier import Classifier, ModelContents
from workbench.engine.model.model import Model
from workbench.engine.model.predicting import score_rows
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.codebook_data import Unlabelled, classes_of
from workbench.engine.runs.costly import PlannedFit, costly_job, fit_costly, fit_prompt, trainings_of
from workbench.engine.runs.fit import Watch, fit_task, fit_words, make_dataset
from workbench.engine.runs.kept_models import KeptModels

MODEL_BUDGET_BYTES = 300_000_000
MOST_MODELS = 12
SPLIT_BUDGET_BYTES = 50_000_000
_FEATURE_SOURCES = ("texts", "targets", "tags", "fields", "numbers")


@dataclass(frozen=True)
class _Kept:
    tasks: dict[str, Classifier]
    size: int


class Experiment:
    """Safe to use from several threads."""

    def __init__(
        self, corpus: Corpus, earlier: "Experiment | None" = None, *, one_recipe: bool = False
    ) -> None:
        """If only labels have been edited since `earlier`, its features are used again.

        With `one_recipe`, tokens are freed as soon as the features are made, to save memory.
        """
        self.corpus = corpus
        # That of the project, if there is one.
        self.seal: Seal | None = earlier.seal if earlier else None
        # While Label is still computing vectors, the only unlabelled rows that a model waits for.
        self.ready: Rows | None = earlier.ready if earlier else None
        same = earlier and all(
            getattr(corpus, name) is getattr(earlier.corpus, name) for name in _FEATURE_SOURCES
        )
        self.cache: FeatureCache = (
            earlier.cache if earlier and same else FeatureCache(corpus, one_recipe=one_recipe)
        )
        self._splits = Memo(SPLIT_BUDGET_BYTES)
        self._models: OrderedDict[Hashable, _Kept] = OrderedDict()
        self.kept = KeptModels()
        # For each kept model that a run watched, by its key: the run's epochs, and the seconds that it took.
        self.trainings: dict[str, tuple[tuple[Any, ...], float]] = {}
        self._lock = threading.Lock()

    def release(self, current: "Experiment") -> None:
        """Free what can be computed again, now that another revision of the corpus is in use."""
        with self._lock:
            self._models.clear()
        if self.cache is not current.cache:
            self.cache = FeatureCache(self.corpus)

    def check(self, recipe: Recipe) -> None:
        """Refuse what cannot be trained, before any slow work."""
        corpus = self.corpus
        check_classes(corpus)
        if recipe.learner.uses_templates and not recipe.templates:
            raise WorkbenchError(NO_TEMPLATE)
        if conflict := recipe.learner.refusal(corpus) or recipe.learner.conflict():
            raise WorkbenchError(conflict)
        scheme = scheme_for(corpus, recipe.decision)
        scheme.check(corpus)
        scheme.metric_named(recipe.decision.main_score, corpus.classes)

    def split(self, recipe: Recipe, progress: Progress) -> Split:
        key, seal = (recipe.protocol, recipe.seed), self.seal
        draw = seal.draw if seal else make_split
        split = self._splits.get(
            (key, seal and seal.has_pool), lambda: draw(self.corpus, *key, progress), progress
        )
        return seal.admit(self.corpus, split, progress) if seal else split

    def task_rows(self, task: str, rows: Rows) -> Rows:
        return rows[self.corpus.in_task(task, rows)]

    def dataset(self, recipe: Recipe, rows: Rows, progress: Progress) -> tuple[Preprocessor, Dataset]:
        """A preprocessor fitted on some rows of one task, and those rows as training data."""
        task = self.corpus.tasks[rows[0]] if self.corpus.tasks and len(rows) else self.corpus.task_names[0]
        others = self._unlabelled(recipe, rows, progress)
        return make_dataset(
            self.cache, self.corpus, recipe, rows, progress, others and others.of_task(self.corpus, task)
        )

    def _unlabelled(self, recipe: Recipe, rows: Rows, progress: Progress) -> Unlabelled | None:
        if not recipe.learner.reads_codebook:
            return None
        return Unlabelled.beside(self.corpus, recipe, rows, self.seal, self.ready, progress.quiet())

    def can_learn(self, recipe: Recipe, rows: Rows) -> bool:
        """Whether these labelled rows give the learner two classes, with the codebook if it reads that."""
        if recipe.learner.reads_codebook:
            return len({*self.corpus.codebook.names, *self.corpus.classes_among(rows)[0]}) > 1
        return len(np.unique(self.corpus.y[rows])) > 1

    def matrix(self, recipe: Recipe, rows: Rows, progress: Progress) -> tuple[FeatureSpace, Dataset]:
        """As `dataset`, for work that needs a matrix of named features."""
        if not recipe.learner.uses_templates:
            raise WorkbenchError(
                f"{recipe.learner.title} does not use features from templates. Choose a learner such as svm."
            )
        return cast(tuple[FeatureSpace, Dataset], self.dataset(recipe, rows, progress))

    def checks(self, progress: Progress) -> Rows:
        """The random checks that give the estimate: once there are enough, only those that no choice used."""
        fresh = self.fresh_checks(progress)
        return fresh if len(fresh) >= HANDFUL else self.corpus.checks

    def fresh_checks(self, progress: Progress) -> Rows:
        rows = self.corpus.checks
        if self.seal is None or not len(rows):
            return rows
        return rows[~self.seal.holds(USED_CHECKS, fingerprints(self.corpus, progress)[rows])]

    def expose(self, corpus: Corpus, rows: Rows, how: str, progress: Progress) -> None:
        """Call this before showing, exporting or learning from any rows that may be sealed."""
        if self.seal:
            self.seal.expose(fingerprints(corpus, progress)[rows], how)

    def key_of(self, recipe: Recipe, rows: Rows) -> str:
        """A digest of all that a costly learner's model depends on. It is the same in every session."""
        saved = recipe.to_json()
        parts = [saved[name] for name in ("learner", "learner_options", "feature_options", "seed")]
        parts += [recipe.decision.order, recipe.protocol.group, recipe.protocol.near_copies]
        parts += [saved["template_options"], recipe.weighting] * recipe.learner.uses_templates
        described = json.dumps(parts, sort_keys=True).encode() + rows.astype(np.int64).tobytes()
        return hashlib.blake2b(described, digest_size=12).hexdigest()

    def ask(self, fits: Sequence[PlannedFit], consent: Consent) -> None:
        """Get consent for these fits of a costly learner, if there are any."""
        if fits:
            consent(costly_job(self.cache, self.corpus, fits))

    def must_ask(self, recipe: Recipe, rows: Rows) -> bool:
        """Whether a model of these rows would need a costly learner to be trained."""
        return recipe.learner.slow_to_train and self.key_of(recipe, rows) not in self.kept

    def fit(
        self,
        recipe: Recipe,
        rows: Rows,
        progress: Progress,
        watch: Watch | None = None,
        *,
        standalone: bool = False,
        consent: Consent = refuse,
    ) -> Model:
        """A new model of these labelled rows, with a classifier for each task that has some.

        A `standalone` model keeps its training matrix for calibration, so that the cache can be freed.
        """
        corpus, others = self.corpus, self._unlabelled(recipe, rows, progress)
        shares = {task: rows[positions] for task, positions in corpus.by_task(rows).items()}
        if others:
            taught = (
                task for task in corpus.task_names if task in shares or classes_of(corpus, task, rows[:0])
            )
            shares = {task: shares.get(task, rows[:0]) for task in taught}
        if not shares:
            raise WorkbenchError(_nothing_to_learn(corpus, recipe))
        if recipe.learner.asks_server:
            prompts = (fit_prompt(self.cache, corpus, recipe, own, progress) for own in shares.values())
            return self._model(recipe, rows, dict(zip(shares, prompts, strict=True)))
        if recipe.learner.costly:
            self.ask([PlannedFit(recipe, rows)], consent)

            def fit_some(some: Rows, progress: Progress) -> dict[str, Classifier]:
                return fit_costly(self.cache, corpus, recipe, some, progress, watch)

            parts = map_in_turn(fit_some, trainings_of(corpus, recipe, rows), progress, "Word")
            return self._model(recipe, rows, {name: task for part in parts for name, task in part.items()})

        def fit_one(task: str, progress: Progress) -> Classifier:
            own = others and others.of_task(corpus, task)
            return fit_task(self.cache, corpus, recipe, shares[task], progress, watch, standalone, own)

        if len(corpus.task_names) > 1 and recipe.preprocessor is FeatureSpace and not others:
            return self._model(recipe, rows, fit_words(corpus, recipe, shares, fit_one, progress))
        fitted = map_threads(fit_one, list(shares), progress, "Training word")
        return self._model(recipe, rows, dict(zip(shares, fitted, strict=True)))

    def model(
        self,
        recipe: Recipe,
        rows: Rows,
        progress: Progress,
        watch: Watch | None = None,
        consent: Consent = refuse,
    ) -> Model:
        """As `fit`, but a recent or costly model is used again. With `watch`, it is always fitted afresh."""
        digest = hashlib.blake2b(rows.astype(np.int64).tobytes()).digest()
        together = (recipe.protocol.group, recipe.protocol.near_copies)
        key = (
            recipe.features,
            tuple(template.stamp() for template in recipe.templates),
            scheme_for(self.corpus, recipe.decision).learner(recipe.learner),
            recipe.seed,
            together,
            digest,
            recipe.learner.reads_codebook and self.seal and self.seal.has_pool,
        )
        with self._lock:
            if watch is None and key in self._models:
                self._models.move_to_end(key)
                return self._model(recipe, rows, self._models[key].tasks)
        model = (self._costly_model if recipe.learner.slow_to_train else self.fit)(
            recipe, rows, progress, watch, consent=consent
        )
        with self._lock:
            self._models[key] = _Kept(dict(model.tasks), _bytes_held(model))
            while len(self._models) > 1 and (
                len(self._models) > MOST_MODELS
                or sum(kept.size for kept in self._models.values()) > MODEL_BUDGET_BYTES
            ):
                self._models.popitem(last=False)
        return model

    def _costly_model(
        self, recipe: Recipe, rows: Rows, progress: Progress, watch: Watch | None, consent: Consent
    ) -> Model:
        key = self.key_of(recipe, rows)
        if watch is None and (tasks := self.kept.recall(key, progress)):
            return self._model(recipe, rows, dict(tasks))
        model = self.fit(recipe, rows, progress, watch, consent=consent)
        self.kept.keep(key, model, progress.quiet(), on_disk=self.seal is not None)
        return model

    def _model(self, recipe: Recipe, rows: Rows, tasks: dict[str, Classifier]) -> Model:
        total = len(self.corpus.labelled)
        which = f"all {total:,}" if len(rows) == total else f"{len(rows):,} of the {total:,}"
        learnt_from = f"{which} labelled documents of {self.corpus.name}"
        if recipe.learner.asks_server:
            shown = sum(int(task.facts[EXAMPLES]) for task in tasks.values())
            learnt_from = (
                f"a prompt with the classes of {self.corpus.name} and {counted(shown, 'labelled text')}"
            )
        if recipe.learner.reads_codebook:
            read = sum(int(task.facts.get(UNLABELLED, 0)) for task in tasks.values())
            sources = [f"a codebook of {counted(len(self.corpus.codebook), 'class')}"]
            sources += [learnt_from] if len(rows) else []
            sources += [f"{counted(read, 'unlabelled text')}"] if read else []
            learnt_from = " and ".join(sources) if len(sources) < 3 else "{}, {}, and {}".format(*sources)
        return Model.of(self.corpus, recipe, tasks, learnt_from)

    def evaluate(self, model: ModelContents, rows: Rows, progress: Progress) -> Evaluation:
        return Evaluation.of(score_rows(model, self.cache, self.corpus, rows, progress))

    def held_out(self, recipe: Recipe, split: Split, progress: Progress) -> Evaluation:
        """The pooled score of a recipe over a split that has one, keeping no model."""

        def score(pair: tuple[Rows, Rows], progress: Progress) -> Evaluation:
            return self.evaluate(
                self.fit(recipe, pair[0], progress.part(0, 0.9)), pair[1], progress.part(0.9, 1)
            )

        return self.pooled(map_threads(score, split.pairs, progress, "Part"), recipe, split, progress)

    def pooled(
        self, parts: Sequence[Evaluation], recipe: Recipe, split: Split, progress: Progress
    ) -> Evaluation:
        """The evaluations of a split's held-out parts as one, which knows which rows go together."""
        whole, quiet = Evaluation.pooled(parts, split.pairs), progress.quiet()
        if split.scores_test:
            # Splitting never looks for near copies within a test part that was supplied.
            return whole.in_units(units(self.corpus.take(whole.rows), recipe.protocol, quiet))
        return whole.in_units(units(self.corpus, recipe.protocol, quiet)[whole.rows])


def _nothing_to_learn(corpus: Corpus, recipe: Recipe) -> str:
    if recipe.learner.reads_codebook:
        return 'The codebook does not say which target word each sense belongs to. Give it a column "word".'
    if corpus.codebook and not len(corpus.learnable):
        return f"{recipe.learner.name} needs labels, and there are none yet. Choose the learner codebook."
    return f"No document of {corpus.name} is left to train on. Change the split."


def check_classes(corpus: Corpus) -> None:
    if not corpus.classes:
        raise WorkbenchError(
            f"{corpus.name} has no labelled documents. Choose its label column, or label some texts."
        )
    if len(corpus.classes) == 1:
        raise WorkbenchError(
            f'{corpus.name} has only one class, "{corpus.classes[0]}". Add documents of another class, or '
            "choose a different label column."
        )


def _bytes_held(model: Model) -> int:
    """An estimate: the parameters' arrays, and a few numbers for each feature."""

    def size(held: object) -> int:
        if isinstance(held, list | tuple | dict):
            return sum(map(size, held.values() if isinstance(held, dict) else held))
        inside = isinstance(held, Parameters) or scipy_sparse().issparse(held)
        return size(vars(held)) if inside else getattr(held, "nbytes", 0)

    if model.learner.costly:
        return model.size
    return sum(size(task.parameters) + 32 * task.preprocessor.size for task in model.tasks.values())
