"""One-click set-ups, each with a few sentences on what to try."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.engine.base.progress import Progress
from workbench.engine.base.registry import Registry
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.labelling.simulation import seeded
from workbench.engine.model.recipe import build_recipe
from workbench.engine.playground.training import Setup
from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.runs.project import Project


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    text: str

    @property
    def summary(self) -> str:
        """Its opening, for a card."""
        return textwrap.shorten(self.text, 100, placeholder="…")


@dataclass(frozen=True)
class PointLesson(Lesson):
    preset: str
    # One learner, or two side by side.
    setups: tuple[Setup, ...]
    # The two small plots, where the learner's usual ones will not do.
    views: tuple[str, str] | None = None
    from_start: bool = False


@dataclass(frozen=True)
class TextLesson(Lesson):
    # A sample's path, or a few names by class.
    source: str | Mapping[str, str]
    learner: str
    templates: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    tab: str = "overview"
    # Rules to start from, with the corpus's own labels hidden but for the random checks.
    seeds: str = ""

    def project(self, progress: Progress) -> Project:
        if self.seeds and isinstance(self.source, str):
            project = seeded(read_corpus([self.source], ReadOptions(), progress), self.seeds, progress)
        elif isinstance(self.source, str):
            project = Project.start(read_corpus([self.source], ReadOptions(), progress), (self.source,))
        else:
            pairs = [(f"[[{name}]]", label) for label, names in self.source.items() for name in names.split()]
            project = Project.start(replace(Corpus.from_texts(*zip(*pairs, strict=True)), name="a few names"))
        project.recipe = build_recipe(
            project.recipe, learner=self.learner, templates=self.templates, settings=self.settings
        )
        return project


_NAMES = {
    "person": "Macdonald Mackenzie Macleod Macmillan Macgregor Macpherson Macarthur Macintyre Maclean Macrae "
    "Newman Okafor Tanaka Silva Haddad",
    "place": "Newport Newcastle Newark Newbury Newquay Newhaven Newmarket Newry Newlyn Newbridge "
    "Macau Lisbon Osaka Quito Perth",
}

_ON_POINTS = [
    PointLesson(
        "bias",
        "The perceptron needs a bias",
        "Press Step, or Next mistake, and follow w. With no bias the boundary must pass through the origin, "
        "so (0.25, 0.25) and (1, 1) always fall on the same side: w shrinks through (0.75, 0.75), (0.5, "
        "0.5) and (0.25, 0.25), and the mistakes never end. Tick Bias, and they stop within the bound.",
        "four-points",
        (Setup.of("perceptron", bias=False),),
        from_start=True,
    ),
    PointLesson(
        "averaging",
        "Averaging steadies the perceptron",
        "No line divides these classes, so the perceptron never stops updating. Press Play, or drag the "
        "slider. On the left the boundary jumps at every mistake, and its score depends on where you stop. "
        "On the right the same updates are averaged, and the boundary settles.",
        "overlapping",
        (Setup.of("perceptron"), Setup.of("perceptron", averaged=True)),
        from_start=True,
    ),
    PointLesson(
        "margin",
        "The margin and C",
        "With C = 100 slack is dear, so one outlier squeezes the margin. Slide C down to 0.1: the SVM gives "
        "that point up, the margin widens and more points become support vectors. Then drag points. Those "
        "outside the margin change nothing.",
        "outlier",
        (Setup.of("svm", C=100),),
    ),
    PointLesson(
        "one-vs-all",
        "Where one-vs-all fails",
        "Two lines divide these classes, but no single line cuts B off from the rest. On the left each "
        "class is learnt alone: B's line takes in A too, and outvotes A's own. On the right the classes are "
        "learnt together, and every point is right.",
        "three-classes",
        (Setup.of("svm"), Setup.of("multiclass-svm")),
    ),
    PointLesson(
        "xor",
        "XOR needs a hidden layer",
        "No straight line divides XOR. Each hidden unit draws one soft line, and in hidden space the "
        "classes can be divided by a straight boundary. Press Play to watch them part. Set Hidden units to "
        "1 and it fails. Then choose the SVM, which fails too until Degree 2 gives it the product x₁x₂.",
        "xor",
        (Setup.of("mlp", hidden=4),),
    ),
    PointLesson(
        "overfitting",
        "Overfitting: degree and λ",
        "With degree 9 and almost no penalty, the boundary bends round single training points and gets many "
        "of the hollow, held-out points wrong. Lower Degree to 3, or keep it and lower C to 1, which raises "
        "λ. Either way the training error rises and the held-out error falls.",
        "noisy-moons",
        (Setup.of("maxent", 9, C=10_000, epochs=3000),),
        views=("degree", "lambda"),
    ),
]

_ON_TEXT = [
    TextLesson(
        "smoothing",
        "Smoothing in Naive Bayes",
        "Smoothing is 0 here, so a word never seen in a class has probability 0 there, and that one word "
        "rules the class out whatever else the message says. Note the accuracy, then set Smoothing to 1, "
        "which adds one to every count. The accuracy leaps.",
        "sample:spam",
        "naive-bayes",
        "words",
        {"alpha": 0},
    ),
    TextLesson(
        "l1-l2",
        "L1 against L2",
        "The L1 penalty sets most weights to exactly 0, and so picks a short list of words. Change Bars to "
        "Table and scroll through the zeros. Then change Penalty to l2. Now every word keeps a small "
        "weight, and the accuracy is much the same.",
        "sample:spam",
        "maxent",
        "words",
        {"penalty": "l1"},
        "weights",
    ),
    TextLesson(
        "word-order",
        "Word order",
        "“I like apples but not oranges” and its reverse have the same words, so with words alone every "
        "learner scores 50%. Try a few. Then tick bigrams: “like apples” and “not apples” tell the pairs "
        "apart. So does the convolutional network, which learns its own phrases.",
        "sample:word-order",
        "svm",
        "words",
    ),
    TextLesson(
        "prefix",
        "A common prefix outweighs a rare word",
        "Search the features for “mac”. The word “macdonald” is surer evidence of a person than the prefix "
        "“mac-”, which Macau has too, yet the prefix has over twice its weight. The penalty charges once "
        "for each weight, and the prefix's helps ten names where the word's helps one. An exception, such "
        "as Newman, does need a large weight of its own. Untick target-shape, and the whole words must "
        "carry the weight.",
        _NAMES,
        "maxent",
        "target-form,target-shape",
        {"protocol": "none", "target-shape.window": 0, "target-shape.affixes": 3},
        "weights",
    ),
    TextLesson(
        "syntax",
        "Verbs need syntax",
        "The words round “serve” give the topic, but a tennis coach can serve three years and an army "
        "captain can serve aces. A verb's sense follows its arguments. Note the accuracy, then tick subcat "
        "and object-head, and look for “object-head:years” in the Weights tab.",
        "sample:serve",
        "svm",
        "context",
    ),
    TextLesson(
        "viterbi",
        "The previous label, and Viterbi",
        "A tagger also has a weight for each pair of neighbouring labels, so no token can be labelled alone. "
        "Click a token: its table has a row for the previous label. In the lattice, Viterbi finds the best "
        "whole path, where greedy choice may commit too early. Then open Transitions in Weights: I-person is "
        "favoured after B-person, and impossible after O.",
        "sample:names",
        "crf",
        "token-words,token-affixes,token-shapes",
        tab="try_it",
    ),
    TextLesson(
        "bootstrapping",
        "Yarowsky's bootstrapping",
        "The senses of “plant” are hidden, but for the random checks. One seed word for each labels a few "
        "uses. Choose “source” for one sense per discourse, and press Run a round several times: the model "
        "labels what it is surest of, and so learns further words. Watch the checks, and take back a round "
        "that does harm.",
        "sample:plant",
        "naive-bayes",
        "context",
        {"stop-words": True},
        "rules",
        seeds="living: seeds\nmanufacturing: assembly",
    ),
]

LESSONS: Registry[PointLesson | TextLesson] = Registry("lesson", [*_ON_POINTS, *_ON_TEXT])
