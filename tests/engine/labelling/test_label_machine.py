"""Random work on one project. A person's label is never lost or moved, and no other is taken for one."""

import csv
import random

import numpy as np
import pytest

import workbench
from workbench.engine.applying.returning import final_labels, label_column, match_labels, read_returned
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.codebook import Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.bulk import bulk_actions
from workbench.engine.labelling.rules import Votes, parse_rules
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.labelling.suggestions import learnt_rows, rest_labelled
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.runs.separate_test import against_test
from workbench.engine.storage import journal
from workbench.engine.storage.project_file import save_project
from workbench.engine.workflows.batches import apply_model
from workbench.engine.workflows.corpus_export import export_corpus
from workbench.engine.workflows.predict import whole
from workbench.engine.workflows.sheets import write_predictions
from workbench.engine.workflows.starting import recover_project
from workbench.engine.writing.inputs import forget_inputs

P = Progress()
WORDS = {"billing": "invoice charge", "login": "password locked", "parcel": "courier late"}
NAMES = list(WORDS)
RULES = ["billing: invoice", "login: password AND locked\nparcel: courier", "parcel: charge OR late"]


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


class Work:
    """Beside the project it keeps its own books: by row, each person's label and origin, and each check."""

    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.texts = [f"{WORDS[NAMES[row % 3]]} n{row} m{row * 7} k{row * 13}" for row in range(150)]
        # Ids repeat, as they do when two months' files are pasted together.
        write_rows(
            source := folder / "in.csv",
            [{"id": at % 120, "text": text} for at, text in enumerate(self.texts)],
        )
        self.project = Project.start(
            workbench.read(source, labelled=False, roles={"id": "id"}),
            (str(source),),
            {"roles": {"id": "id"}},
        )
        self.project.recipe = self.project.recipe.with_templates(["words", "embedding"])
        self.given, self.checks, self.history, self.saved_as = {}, {}, [], None
        self.start_journal()
        self.pool = self.session().pool.tolist()
        for row in self.session().visible[:6].tolist():
            self.give(
                {row: NAMES[row % 3]},
                origins.ONE_BY_ONE,
                Relabelling.by_hand(self.corpus, [row], NAMES[row % 3]),
            )
        self.history = []

    @property
    def corpus(self):
        return self.project.corpus

    def start_journal(self):
        (self.folder / "j.labels").unlink(missing_ok=True)
        journal.append(self.folder / "j.labels", journal.opening(self.project, self.saved_as))

    def session(self):
        split = self.project.experiment.split(self.project.recipe, P)
        return LabellingSession(self.project, split.visible(len(self.corpus)), split.pool, self.relabel)

    def relabel(self, change, description="step"):
        self.history.append((dict(self.given), dict(self.checks)))
        self.project.relabel(change, description)
        journal.append(self.folder / "j.labels", journal.latest_step(self.project))

    def give(self, labels, origin, change):
        self.relabel(change)
        self.given |= {
            row: (name, origins.IN_POOL if row in self.pool else origin) for row, name in labels.items()
        }

    def label(self):
        row, name = self.random.randrange(150), self.random.choice(NAMES)
        self.give({row: name}, origins.ONE_BY_ONE, Relabelling.by_hand(self.corpus, [row], name))

    def check(self):
        session = self.session()
        for row in session.check(3):
            assert session.suggestion(row) == "" and not session.shows_label(row) and row not in self.checks
            session.update({row: (name := self.random.choice(NAMES),)})
            self.given[row], self.checks[row] = (name, origins.CHECK), name

    def bulk(self):
        rows, name = self.random.sample(range(150), 5), self.random.choice(NAMES)
        self.give(dict.fromkeys(rows, name), origins.IN_BULK, Relabelling.by_hand(self.corpus, rows, name))

    def bulk_removed_after_newer_work(self):
        before = dict(self.given)
        self.bulk()
        self.label()
        (row,) = self.project.undo[-1].relabelling.changes
        newer = self.given[row]
        self.relabel(next(bulk_actions(self.project)).change)
        self.given = before | {row: newer}

    def describe(self):
        """The examples are texts of the corpus, some of them of the pool. None may become a label."""
        name = self.random.choice([*NAMES, "unused"])
        described = Definition(name, WORDS.get(name, ""), tuple(self.random.sample(self.texts, 8)))
        codebook = self.corpus.codebook.with_definitions([described])
        self.relabel(Relabelling({}, codebook=codebook), f"describe {len(self.project.undo)}")
        assert self.project.recipe.learner.reads_codebook

    def rules(self):
        rules = parse_rules(self.random.choice(RULES))
        self.relabel(Votes.of(self.corpus, self.session().visible, rules, P).relabelling(self.corpus))

    def rest(self):
        session = self.session()
        self.relabel(
            rest_labelled(self.project.experiment, self.project.recipe, session.visible, session.pool, P)
        )

    def undo(self):
        if self.history:
            self.given, self.checks = self.history.pop()
            self.project.step(back=True)
            journal.append(self.folder / "j.labels", journal.latest_step(self.project, back=True))

    def save(self):
        save_project(self.project, path := self.folder / "p.wbproject", P)
        self.saved_as = path
        self.start_journal()

    def kill(self):
        """No autosave was ever finished, so there is only the journal."""
        self.project = recover_project(self.folder / "absent.wbproject", self.folder / "j.labels", P)[0]

    def sheet(self):
        forget_inputs()
        learnt = learnt_rows(self.corpus, self.session().visible)
        model = self.project.experiment.fit(self.project.recipe, learnt, P)
        found = apply_model(model, whole(self.corpus), P).results
        record = final_labels(found, self.corpus, P)
        write_predictions(path := self.folder / "sheet.csv", [found], P, least=0.8, record=record)
        return path

    def exported(self):
        forget_inputs()
        export_corpus(self.corpus, path := self.folder / "corpus.csv")
        return path

    def bring_back(self):
        rows = read_rows(self.random.choice([self.sheet, self.exported])())
        edits = {}
        for row in self.random.sample(range(150), 3):
            edits[row] = rows[row]["label"] = self.random.choice(
                [n for n in NAMES if n != rows[row]["label"]]
            )
        self.random.shuffle(rows)
        write_rows(path := self.folder / "back.csv", rows)
        sheet = read_returned(str(path), self.corpus, P)
        found = match_labels(self.corpus, sheet, label_column(sheet, self.corpus), P)
        assert found.new | found.changed | found.conflicting == edits and not len(found.unmatched)
        self.give(edits, origins.ONE_BY_ONE, found.relabelling(self.corpus, overrule=True))

    def holds(self):
        expected = {self.texts[row]: given for row, given in self.given.items()}
        for path in (self.sheet(), self.exported()):
            cells = {row["text"]: (row["label"], row["label_origin"]) for row in read_rows(path)}
            assert {
                text: cell for text, cell in cells.items() if cell[1] in origins.BY_PEOPLE[1:]
            } == expected
            assert {cell[1] for cell in cells.values()} <= {"", "model", "rule", *origins.BY_PEOPLE}
            # Given as a test corpus, it is scored on people's labels alone.
            experiment, split = against_test(self.corpus, workbench.read(path), P)
            assert {experiment.corpus.texts[row] for row in split.dev} == set(expected) and split.chosen
        checked = self.corpus.as_checked
        assert {row: checked.written(row) for row in self.corpus.checks.tolist()} == self.checks
        run = run_recipe(self.project.experiment, self.project.recipe, P)
        assert set(run.evaluation.rows.tolist() if run.evaluation else ()) <= self.given.keys()
        assert (
            not np.isin(run.split.train, self.pool).any()
            and not np.isin(self.corpus.learnable, self.pool).any()
        )


STEPS = [
    "label",
    "check",
    "bulk",
    "bulk_removed_after_newer_work",
    "rules",
    "describe",
    "rest",
    "undo",
    "save",
    "kill",
    "bring_back",
]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_random_work(seed, tmp_path, toy_encoder):
    work = Work(tmp_path, seed)
    for step in work.random.sample(STEPS * 3, 3 * len(STEPS)):
        getattr(work, step)()
        work.holds()
