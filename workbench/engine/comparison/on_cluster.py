"""The cells of an ablation grid, and the sets of templates behind their worth, trained on a Dask cluster."""

from collections.abc import Generator, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.cluster.context import WorkerContext
from workbench.engine.cluster.opening import open_cluster
from workbench.engine.cluster.plain import from_plain, to_plain
from workbench.engine.comparison.subsets import SubsetScorer, TemplateSet
from workbench.engine.corpus.splitting.seal import Seal
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.embeddings.cluster_vectors import vectors_on
from workbench.engine.features.for_workers import FilesForWorkers
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.wording import Wording
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.checks import Estimate
from workbench.engine.runs.codebook_data import vector_templates
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import Run, run_recipe


class _SentExperiment(NamedTuple):
    """The whole corpus is sent, since which texts count as copies of each other depends on all of them."""

    corpus: dict[str, Any]
    seal: dict[str, Any] | None
    ready: Rows | None
    split: Split
    files: FilesForWorkers
    # The vectors of the split's rows, so that not every worker computes them all.
    vectors: dict[tuple[Template, Wording], Array]

    @classmethod
    def of(
        cls, experiment: Experiment, recipes: Sequence[Recipe], split: Split, address: str, progress: Progress
    ) -> "_SentExperiment":
        corpus, seal, vectors = experiment.corpus, experiment.seal, {}
        wanted = {(each, recipe.options.wording) for recipe in recipes for each in vector_templates(recipe)}
        rows = union(split.train, split.dev)
        for template, wording in wanted:
            # A cell says why its template cannot be used, as it does on one computer.
            if not template.unavailable(corpus):
                with vectors_on(address):
                    (block,) = experiment.cache.blocks(template, wording, progress, rows)
                vectors[template, wording] = block.values.reshape(len(corpus), -1)[rows]
        files = FilesForWorkers.of((each for recipe in recipes for each in recipe.templates), progress)
        kept = {"seen": seal.seen, "sealed": seal.sealed, "parts": seal.parts} if seal else None
        return cls(to_plain(corpus), kept, experiment.ready, split, files, vectors)

    def opened(self, worker: WorkerContext) -> tuple[Experiment, Split]:
        self.files.install(worker)
        experiment = Experiment(from_plain(self.corpus))
        experiment.seal, experiment.ready = Seal(**self.seal) if self.seal else None, self.ready
        rows = union(self.split.train, self.split.dev)
        for (template, wording), values in self.vectors.items():
            experiment.cache.keep_vectors(template, wording, rows, values, worker.progress)
        return experiment, self.split


def _without(record: Any, *names: str) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record) if each.name not in names}


def _packed(run: Run) -> dict[str, Any]:
    """Without the corpus, the split and the recipe, which both computers have."""
    estimate = run.estimate
    return _without(run, "experiment", "recipe", "split") | {
        "evaluation": None if run.evaluation is None else _without(run.evaluation, "corpus"),
        "estimate": estimate and (estimate.labels, _without(estimate.evaluation, "corpus")),
    }


def _unpacked(packed: dict[str, Any], experiment: Experiment, recipe: Recipe, split: Split) -> Run:
    corpus, scored, checked = experiment.corpus, packed["evaluation"], packed["estimate"]
    return replace(
        Run(experiment, recipe, split, **packed),
        evaluation=scored and Evaluation(corpus, **scored),
        estimate=checked and Estimate(checked[0], Evaluation(corpus.as_checked, **checked[1])),
    )


def _recipe(saved: dict[str, Any]) -> Recipe:
    try:
        return Recipe.from_json(saved)
    except WorkbenchError as error:
        cure = " Install the same plug-ins on every worker, or put your template in a template file."
        raise WorkbenchError("On the cluster: " + str(error) + cure) from error


def _run(shared: tuple[Experiment, Split], progress: Progress, saved: dict[str, Any]) -> dict[str, Any] | str:
    recipe = _recipe(saved)
    try:
        return _packed(run_recipe(shared[0], recipe, progress, split=shared[1]))
    except WorkbenchError as error:
        return str(error)


def runs_on_cluster(
    experiment: Experiment, recipes: Sequence[Recipe], split: Split, address: str, progress: Progress
) -> Generator[Run | str, None, None]:
    """For each recipe in order, its run or the reason why there is none."""
    sent = _SentExperiment.of(experiment, recipes, split, address, progress)
    with open_cluster(address, sent.opened, progress) as cluster:
        progress.update(f"Training on {address}", 0)
        for recipe, packed in cluster.map(_run, ((each, (each.to_json(),)) for each in recipes), progress):
            yield packed if isinstance(packed, str) else _unpacked(packed, experiment, recipe, split)


def _scorer(
    sent: _SentExperiment, recipe: dict[str, Any], run: dict[str, Any], worker: WorkerContext
) -> SubsetScorer:
    experiment, split = sent.opened(worker)
    return SubsetScorer(_unpacked(run, experiment, _recipe(recipe), split), worker.progress)


def _totals(scorer: SubsetScorer, progress: Progress, subset: TemplateSet) -> Array:
    return scorer.by_unit(subset, progress)


def totals_on_cluster(
    run: Run, subsets: Sequence[TemplateSet], address: str, progress: Progress
) -> dict[TemplateSet, Array]:
    """What `SubsetScorer.by_unit` gives for each subset."""
    sent, totals = _SentExperiment.of(run.experiment, [run.recipe], run.split, address, progress), {}
    packed = _packed(replace(run, history=()))
    with open_cluster(address, partial(_scorer, sent, run.recipe.to_json(), packed), progress) as cluster:
        progress.update(f"Training on {address}", 0)
        calls = ((each, (each,)) for each in subsets)
        for subset, found in cluster.map(_totals, calls, progress, in_order=False):
            totals[subset] = found
            progress.update(f"Set of templates {len(totals)} of {len(subsets)}", len(totals) / len(subsets))
    return {subset: totals[subset] for subset in subsets}
