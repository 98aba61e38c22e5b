"""Taking doubtful texts into the corpus, to go through them on the Label screen."""

from workbench.engine.applying.returning import rows_in
from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.predictions import Predictions
from workbench.engine.workflows.chosen_texts import with_chosen_texts
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_edit
from workbench.gui.state.labelling import LabellingState

# More would only fill the corpus with texts that nobody reaches.
MOST_AT_ONCE = 200


def cannot_review(state: AppState, results: Predictions) -> str:
    corpus, model = state.corpus, results.model
    if not model.has_standalone_texts:
        return "You can review only texts and word senses here. Export the sheet, and correct it there."
    if corpus is None or corpus.kind != model.kind or not set(model.classes) & set(corpus.classes):
        return "Your labels have to be added to a corpus. First open the corpus that this model learned from."
    return ""


def start_review(state: AppState, results: Predictions, rows: Rows) -> None:
    project = state.project
    assert project is not None
    corpus, recipe, hints, rows = project.corpus, project.recipe, dict[int, str](), rows[:MOST_AT_ONCE]
    joined: list[str] = []

    def change(progress: Progress) -> Corpus:
        extended, split = with_chosen_texts(corpus, recipe, project.seal, results, rows, progress)
        row_of = rows_in(extended, split.unsealed(len(extended)), results, progress)
        joined.extend(extended.ids[len(corpus) :])
        hints.update({row_of[line]: results.written(line) for line in rows.tolist() if line in row_of})
        return extended

    def added() -> None:
        state.part(LabellingState).review(hints, joined)

    # In the Label workspace, the edit makes no run.
    start_edit(
        state,
        corpus,
        "add texts to review",
        change,
        added,
        before=lambda: state.tab_wanted.emit("one_by_one"),
    )
