"""A language model as a coder: which texts it is asked about, its labels, and how good they are."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.engine.asking.prompt import Prompt, first_examples
from workbench.engine.asking.requests import Replies, Request, Sending, prompt_digest
from workbench.engine.asking.server import Server
from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, checked
from workbench.engine.base.sets import intersection, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.asked import NO_ANSWER, AskedWith
from workbench.engine.corpus.labels.origins import BY_PEOPLE, FILE, LANGUAGE_MODEL
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.marks import mark
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.fingerprints import among, distinct, fingerprints
from workbench.engine.corpus.splitting.pool import checking_order
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.corpus.splitting.splits import units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import between
from workbench.engine.labelling.estimate import CHECKS_AT_ONCE
from workbench.engine.labelling.queue import upcoming
from workbench.engine.labelling.strategies import most_useful
from workbench.engine.labelling.suggestions import LabellingData, learnt_rows
from workbench.engine.model.predicting import score_rows
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.codebook_data import classes_of
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.prompt_data import shown_codebook

# Beside the checks that are done, this many of the next are asked about, so that they can measure it.
CHECKS_AHEAD = 2 * CHECKS_AT_ONCE
SCOPES = {
    "all": "All that need a label",
    "useful": "Only the most useful, to save money",
    "labelled": "Those that people have labelled, to compare",
}
_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Asking:
    """A request for each of some rows of a corpus."""

    corpus: Corpus
    rows: list[int]
    requests: list[Request]
    # The texts among them that may not be shown.
    hidden: frozenset[str]
    asked_with: AskedWith

    @classmethod
    def plan(
        cls,
        corpus: Corpus,
        rows: Rows,
        server: Server,
        progress: Progress,
        *,
        visible: Rows,
        instructions: str = "",
        examples: int = 0,
        order: Sequence[int] = (),
        described_only: bool = False,
    ) -> "Asking":
        """Examples come from `visible` alone. They are those that were labelled first, as in `order`, so
        that later labels leave the prompt as it is and its stored replies stay good. With `described_only`,
        a class that the codebook lacks is not offered.
        """
        texts, barred = fingerprints(corpus, progress), np.ones(len(corpus), bool)
        barred[visible] = False
        barred = among(texts, distinct(texts[barred]))
        when = uniform(texts, 0) - 1
        when[list(order)] = np.arange(len(order))
        own = intersection(corpus.labelled_by(*BY_PEOPLE), corpus.learnable)
        own = own[~barred[own]][np.argsort(when[own][~barred[own]], kind="stable")]

        def text_of(row: int) -> str:
            return mark(corpus.texts[row], corpus.target(row))

        prompts: dict[str, Prompt] = {}
        for task in corpus.task_names:
            classes = classes_of(corpus, task, corpus.labelled[corpus.in_task(task, corpus.labelled)])
            classes = tuple(name for name in classes if name in corpus.codebook or not described_only)
            if len(classes) > 1:
                mine = own[corpus.in_task(task, own)].tolist()
                shown = first_examples(
                    ((text_of(at), corpus.learnt_labels(at)) for at in mine), classes, examples
                )
                codebook = shown_codebook(corpus, task, classes, barred)
                prompts[task] = Prompt.of(
                    codebook, instructions, shown, several=corpus.multi_label, senses=corpus.has_senses
                )
        if not prompts:
            raise WorkbenchError("A language model needs at least two classes to choose from. Add some.")
        # A text that the prompt shows with its label would flatter the model's agreement with that label.
        given_away = {text for prompt in prompts.values() for text in prompt.texts}
        requests = {
            row: Request(server, prompts[task], text_of(row))
            for row in checked(rows.tolist(), progress)
            if (task := corpus.tasks[row] if corpus.tasks else "") in prompts and corpus.texts[row].strip()
            if not (
                corpus.labels[row]
                and corpus.origin(row) in BY_PEOPLE
                and Prompt.cut(text_of(row)) in given_away
            )
        }
        digest = hashlib.sha256(b"".join(prompt_digest(server, each) for each in prompts.values()))
        return cls(
            corpus,
            list(requests),
            list(requests.values()),
            frozenset(request.text for row, request in requests.items() if barred[row]),
            AskedWith(server.model, instructions, examples, digest.hexdigest()),
        )

    def sending(self, progress: Progress) -> Sending:
        return Sending.of(self.requests, progress).hiding(self.hidden)

    def replies(self, progress: Progress) -> Replies:
        return Replies.to(self.requests, progress)

    def replaces(self, corpus: Corpus) -> bool:
        """Whether the corpus has the answers of another model or prompt. One score cannot describe both."""
        return any(corpus.asked or ()) and corpus.asked_with.digest != self.asked_with.digest

    def applied(self, replies: Replies, corpus: Corpus) -> Corpus:
        """A corpus with the answers, and with their labels wherever no person or rule has given one.

        It may have been edited since the plan. An answer then follows its text, if its class is still there.
        """
        fresh = self.replaces(corpus)
        asked: list[Answers] = [()] * len(corpus) if fresh or not corpus.asked else list(corpus.asked)
        earlier = corpus.labelled_by(LANGUAGE_MODEL).tolist() if fresh else []
        changes: dict[int, tuple[Answers, str]] = dict.fromkeys(earlier, ((), FILE))
        row_of = {name: row for row, name in enumerate(corpus.ids)}
        gone = set(self.corpus.classes) - set(corpus.classes)
        for was, reply, labels in zip(self.rows, replies.replies, replies.labels, strict=True):
            row = was if corpus.ids is self.corpus.ids else row_of.get(self.corpus.ids[was])
            if (
                row is None
                or reply is None
                or corpus.texts[row] != self.corpus.texts[was]
                or gone & {*labels}
            ):
                continue
            asked[row] = labels or NO_ANSWER
            if labels and corpus.accepts(row, LANGUAGE_MODEL):
                changes[row] = labels, LANGUAGE_MODEL
        return replace(Relabelling(changes).applied(corpus), asked=asked, asked_with=self.asked_with)


def rows_to_ask(data: LabellingData, pool: Rows, scope: str, count: int) -> Rows:
    """Those of one of the `SCOPES`, after the texts that will measure it. No sealed text is among them."""
    corpus, visible = data.corpus, data.visible
    order = checking_order(corpus, pool)
    done = np.isin(order, corpus.checks)
    if scope == "labelled":
        return np.append(order[done], intersection(corpus.labelled_by(*BY_PEOPLE), visible))
    free = np.array([corpus.accepts(row, LANGUAGE_MODEL) for row in range(len(corpus))], bool)
    if scope == "all":
        return np.concatenate([order[done], order[~done], visible[free[visible]]])
    # Those that it has answered come again. They are free, unless the prompt has changed.
    before = [row for row in union(visible, pool).tolist() if corpus.asked and corpus.asked[row]]
    free[before] = False
    ranked = most_useful(data)
    new = [
        row
        for row, _ in zip(upcoming(corpus, ranked[free[ranked]], data.text_map), range(count), strict=False)
    ]
    rows = [*order[done].tolist(), *order[~done][:CHECKS_AHEAD].tolist(), *before, *new]
    return np.array(list(dict.fromkeys(rows)), np.intp)


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Our model and the language model, on the random checks that both have answered."""

    ours: Evaluation
    theirs: Evaluation
    # The further checks, about which the language model was not asked.
    left_out: int

    @classmethod
    def of(cls, checks: Evaluation) -> "SideBySide | None":
        corpus = checks.corpus
        answers: list[Answers] = [corpus.asked[row] if corpus.asked else () for row in checks.rows.tolist()]
        if not any(answers):
            return None
        ours, id_of = (
            checks.subset(np.array(list(map(bool, answers)))),
            {n: k for k, n in enumerate(corpus.classes)},
        )
        answers = [each for each in answers if each]
        # Where a text may have several labels, "none of these" is an answer even if no text has it.
        unknown = 0 if corpus.multi_label else -1
        best = np.array(
            [-1 if each == NO_ANSWER else id_of.get(each[0], unknown) for each in answers], np.int32
        )
        marks = np.array([[name in each for name in corpus.classes] for each in answers])
        theirs = replace(ours, predicted=best, before_vote=best, marks=marks if corpus.multi_label else None)
        return cls(ours, theirs, len(checks) - len(ours))

    @cached_property
    def verdict(self) -> str:
        if not (gap := between(self.theirs, self.ours)).significant:
            return "These checks cannot tell which model is better."
        return f"{'The language model' if gap.gain > 0 else 'Your model'} is very likely better."


def disagreements(
    experiment: Experiment, recipe: Recipe, visible: Rows, progress: Progress
) -> dict[int, str]:
    """By row, our model's answer where that differs from the language model's label. The surest come first.

    A model agrees with nearly all that it has learnt, so each text is scored by one that has not learnt it.
    """
    corpus, recipe = experiment.corpus, recipe.without_cost(experiment.corpus)
    rows, learnt = intersection(corpus.labelled_by(LANGUAGE_MODEL), visible), learnt_rows(corpus, visible)
    fold_of = (uniform(units(corpus, recipe.protocol, progress), recipe.seed) * _FOLDS).astype(int)
    theirs, found = np.isin(learnt, rows), []
    for fold in range(_FOLDS):
        progress.update("Comparing the two models", fold / _FOLDS)
        train, held = learnt[~(theirs & (fold_of[learnt] == fold))], rows[fold_of[rows] == fold]
        if len(held) and experiment.can_learn(recipe, train):
            model = experiment.fit(recipe, train, progress.quiet())
            ours = score_rows(model, experiment.cache, corpus, held, progress.quiet())
            found += [
                (-float(ours.margins[at]), row, ours.written(at))
                for at, row in enumerate(held.tolist())
                if ours.predicted[at] >= 0 and not corpus.agrees(row, ours.written(at))
            ]
    return {row: label for _, row, label in sorted(found)}
