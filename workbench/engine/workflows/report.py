"""The run that `workbench report` is about, within a project."""

from dataclasses import asdict, dataclass, replace

from workbench.engine.base.messages import Message
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.learners.cost import Consent, agree
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.run import Run
from workbench.engine.workflows.evaluate import score_recipe
from workbench.engine.workflows.project_corpus import ProjectCorpus, uncounted
from workbench.engine.workflows.reproduction import Reproduction
from workbench.engine.workflows.sources import Sources


@dataclass(frozen=True)
class ReportedRun:
    """A run, the project that lists it, and how to reproduce it."""

    project: Project
    record: RunRecord
    how: Reproduction
    # If the run used sealed documents: the warnings for when the project is only read, and when it is saved.
    uncounted: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()


def run_to_report(
    corpus: Corpus,
    recipe: Recipe,
    sources: Sources,
    progress: Progress,
    *,
    test: Corpus | None,
    cv: int | None,
    open_test: bool,
    consent: Consent = agree,
) -> ReportedRun:
    """A project's own run if it has the one asked for; else a new run, in that project or a new one."""
    reading = {name: value for name, value in asdict(sources.options).items() if value not in (None, {})}
    if not isinstance(corpus, ProjectCorpus):
        run = score_recipe(corpus, recipe, progress, test=test, cv=cv, open_test=open_test, consent=consent)
        project = Project(run.experiment, run.recipe, sources=sources.paths, reading=reading)
        if open_test:
            how = Message(
                "", "with {open_test}; without a project, it is not known whether it was opened before"
            )
            project.seal.count_opening(1, how)
        return ReportedRun(project, project.add(run), Reproduction(run, sources.paths, reading, sources.test))
    project = corpus.project
    experiment = corpus.record.run.experiment if corpus.record else project.experiment
    for record in [corpus.record] if corpus.record else project.records[::-1]:
        same = record.run.experiment is experiment and record.run.recipe == recipe
        if same and test is None and cv is None and (record.run.split.scores_test or not open_test):
            return ReportedRun(project, record, Reproduction.of(project, record, corpus.path))
    run = score_recipe(corpus, recipe, progress, test=test, cv=cv, open_test=open_test, consent=consent)
    # These hold only if the project is not saved, and so are not kept with the run.
    warning, earlier = uncounted(corpus, test, run), len(project.openings)
    run = replace(run, warnings=tuple(line for line in run.warnings if line not in warning))
    title = f"test set opened for {recipe.describe()}" if open_test else ""
    record = project.add(_run_of(experiment, run) if test is None else run, title)
    if (warning or open_test) and len(project.openings) == earlier:
        project.seal.count_opening(
            record.number, f"run {record.number} used documents of the test set, from the command line"
        )
    if not warning and experiment is project.experiment:
        project.recipe = run.recipe
    reproduction = Reproduction(
        record.run, sources.paths, reading if test else {}, sources.test, start=corpus.recipe
    )
    counted = tuple(
        f"The saved project records that its test set was opened: {each.how}."
        for each in project.openings[earlier:]
    )
    return ReportedRun(project, record, reproduction, warning, counted)


def _run_of(experiment: Experiment, run: Run) -> Run:
    """The same run, on the project's own revision of its corpus."""
    scored = run.evaluation and replace(run.evaluation, corpus=experiment.corpus)
    return replace(run, experiment=experiment, evaluation=scored)
