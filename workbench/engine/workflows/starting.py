"""Starting a project on a corpus, and recovering one after a crash."""

from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import without_labels
from workbench.engine.corpus.labels.origins import BY_PEOPLE, FILE
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.engine.corpus.splitting.splits import FEWEST_TO_SCORE
from workbench.engine.reading.options import NO_LABELS, ReadOptions
from workbench.engine.reading.read import read_corpus, without_lack
from workbench.engine.runs.batch import FileBatch
from workbench.engine.runs.project import Project
from workbench.engine.storage import journal
from workbench.engine.storage.project_file import load_project


def start_project(
    corpus: Corpus, sources: tuple[str, ...], reading: dict[str, object], progress: Progress
) -> Project:
    if not wants_labels(corpus):
        project = Project.start(corpus, sources, reading, progress)
        # A few typed lines are a worked example, whose sums must be short enough to check by hand.
        if not sources and len(corpus) < FEWEST_TO_SCORE and corpus.kind == "texts":
            project.recipe = project.recipe.with_templates(["words"])
        return project
    from workbench.engine.labelling.text_map import with_vectors_at_hand

    project = Project.start(without_lack(corpus), sources, reading, progress)
    project.recipe = with_vectors_at_hand(project.recipe, corpus)
    return project


def start_from_scratch(project: Project, progress: Progress) -> Project:
    """A new project on the same texts, without their labels."""
    corpus, sources, reading = project.corpus, tuple[str, ...](), dict[str, object]()
    # A saved project finds its workbook by its sources. Recovery reads those again, so they must be unedited.
    if corpus.workbook and corpus.strata is None:
        roles = ReadOptions(**project.reading).roles  # type: ignore[arg-type]
        fields = {name: role for name, role in roles.items() if role != "label"}
        sources = project.sources
        reading = project.reading | {"label_column": NO_LABELS, "roles": fields, "multi_label": None}
    return start_project(without_labels(corpus), sources, reading, progress)


def recover_project(autosave: Path, labels: Path, progress: Progress) -> tuple[Project, list[str]]:
    """The latest state that was written whole, with the journal's labels, and any warnings."""
    start = next(journal.entries(labels), {})
    if autosave.exists() or start.get("project"):
        project, warnings = load_project(autosave if autosave.exists() else start["project"], progress)
    elif start.get("sources"):
        paths, reading = tuple(start["sources"]), start["reading"]
        corpus = read_corpus(paths, ReadOptions(**reading), progress, may_lack_labels=True)
        project, warnings = start_project(corpus, paths, reading, progress), []
    else:
        raise WorkbenchError(f"The texts were never saved, so the labels in {labels} cannot be recovered.")
    if any(entry.get("pool") for entry in journal.entries(labels)):
        project.seal.reserve_pool(project.corpus, progress)
    journal.replay(labels, project, progress)
    return project, warnings


def labels_at_stake(corpus: Corpus, saved: Corpus | None) -> int:
    """How many of the labels that the user gave are not in an earlier revision."""
    before = dict(zip(saved.ids, saved.labels, strict=True)) if saved else {}
    given = corpus.labelled_by(*(origin for origin in BY_PEOPLE if origin != FILE)).tolist()
    return sum(before.get(corpus.ids[row]) != corpus.labels[row] for row in given)


def checks_at_stake(batches: tuple[FileBatch, ...], saved: tuple[FileBatch, ...]) -> int:
    """About how many random checks the batches have gained since they were saved."""
    now, before = (
        sum(len(each.corpus.checks) for each in some if each.checked_on) for some in (batches, saved)
    )
    return max(now - before, 0)
