"""What a newcomer reads off the three plots must be true."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.model.metrics import ACCURACY
from workbench.plots.canvas.chart import Series
from workbench.plots.canvas.choices import Choices, Page
from workbench.plots.canvas.steps import at_once
from workbench.plots.kinds.learning_curve import _verdict
from workbench.plots.kinds.placement import Placement
from workbench.plots.output.export import image_of, render
from workbench.plots.registry import PLOTS


def compute(kind, run, **choices):
    return PLOTS[kind].compute(run, Choices(**choices), Progress())


def worked_example(**settings):
    corpus = workbench.Corpus.from_texts(["win win cash now", "lunch now now"], ["spam", "ham"])
    return workbench.evaluate(corpus.take([0, 0, 1, 1]), "naive-bayes", "words", **settings)


@pytest.mark.parametrize(
    ("template", "value", "said"),
    [
        ("words", "free", "free"),
        ("bigrams", "call now", "“call now”"),
        ("collocations", "power _", "the word before is “power”"),
        ("collocations", "_ as a", "the words after are “as a”"),
        ("collocations", "_ * meals", "the 2nd word after is “meals”"),
        ("collocations", "the _ grew", "“the _ grew”"),
        ("char-ngrams", "_fre", "“fre” at the start of “free”"),
        ("char-ngrams", "ree_", "“ree” at the end of “carefree”"),
        ("char-ngrams", "re", "“re” inside “carefree”"),
        ("char-ngrams", "zz", "the letters …zz…"),
        ("subcat", "VP[to]", "followed by “to” and a verb"),
        ("subcat", "NP PP[as]", "followed by an object, then “as”"),
        ("subcat", "intransitive", "with no object"),
        ("token-affixes", "last2[+1]=ed", "the word after ends in “ed”"),
        ("context-stems", "speci", "species"),
        ("target-shape", "-ing", "ends in “ing”"),
        ("target-shape", "Xx _", "the word before is capitalised"),
        ("patterns", "$dd", "a sum of money"),
    ],
)
def test_a_feature_reads_as_words(template, value, said):
    assert TEMPLATES[template]().in_words(value, lambda: ["carefree", "free", "species", "freedom"]) == said


@pytest.mark.parametrize(
    ("sample", "low", "high", "named"),
    [
        ("spam", 0.92, 0.98, {"free", "prize", "claim", "win", "cash", "txt"}),
        ("plant", 0.85, 0.97, {"workers", "production", "equipment", "leaves", "species", "soil", "roots"}),
        ("serve", 0.80, 0.95, {"years", "sentence", "prison", "dinner", "army", "set"}),
    ],
)
def test_a_sample_scores_like_its_real_corpus_with_nameable_words_on_top(sample, low, high, named):
    run = workbench.evaluate(workbench.read(f"sample:{sample}"))
    assert low <= run.accuracy <= high
    bars = compute("weights", run, top=8)
    shown = [weight for each in bars.classes for weight in each.weights]
    assert len(named & {word.strip("“”,") for weight in shown for word in weight.words.split()}) >= 3
    for merged, plain in zip(
        bars.classes, compute("weights", run, top=8, rank="weight").classes, strict=True
    ):
        stood_for = {each.feature for weight in merged.weights for each in (weight, *weight.repeats)}
        assert merged.weights[0].feature == plain.weights[0].feature
        assert {weight.feature for weight in plain.weights} <= stood_for


def test_a_function_word_that_gives_the_sense_is_on_top_and_shown_once():
    run = workbench.evaluate(workbench.read("sample:serve"), templates=["context", "local-context"])
    (bars,) = compute("weights", run, classes=("function",)).classes
    assert [weight.words for weight in bars.weights if weight.feature.endswith(":as")] == ["“as” nearby"]
    assert [each.feature for each in bars.weights[0].repeats] == ["context:as"]


@pytest.mark.parametrize("view", ["plane", "refit"])
def test_an_axis_names_a_class_only_with_its_own_features(view):
    run = workbench.evaluate(workbench.read("sample:serve"), templates=["context"], protocol="hold-out")
    found, model = compute("boundary", run, view=view), run.model(Progress()).tasks[""]
    ends = [end.split(": ") for axis in found.ends for end in axis if ": " in end]
    weights = model.parameters.class_weights()
    assert len(ends) >= 2
    for name, words in ends:
        quoted = [word[1:-1] for word in words.removeprefix("often with ").split(", ")]
        owners = {weights[model.space.column(f"context:{word}")].argmax() for word in quoted}
        assert owners == {model.classes.index(name)}


def test_thousands_of_points_are_drawn_as_a_fair_sample():
    draw = random.Random(0)
    labels = draw.choices("aab", k=4000)
    texts = [
        f"{draw.choice([name, name, 'a', 'b'])}{draw.randrange(30)} w{at}" for at, name in enumerate(labels)
    ]
    corpus = workbench.Corpus.from_texts(texts, labels)
    found = compute("boundary", workbench.evaluate(corpus, templates=["words"], cv=2))
    assert len(found.drawn) <= 1000 and f"A random {len(found.drawn):,} of the 4,000" in found.caption
    assert found.wrong[found.drawn].mean() == pytest.approx(found.wrong.mean(), abs=0.04)
    assert found.plane.truth[found.drawn].mean() == pytest.approx(1 / 3, abs=0.05)


def test_log_odds_are_the_whole_log_ratio_and_infinite_without_smoothing():
    def bars(alpha):
        found = compute("weights", worked_example(alpha=alpha), rank="weight").classes
        return {(each.label, weight.feature): weight.value for each in found for weight in each.weights}

    # Spam has 8 words and ham 6, of 4 kinds.
    assert bars(1)["spam", "word:win"] == pytest.approx(math.log((5 / 12) / (1 / 10)), rel=1e-5)
    assert bars(0)["spam", "word:win"] == bars(0)["ham", "word:lunch"] == math.inf
    assert bars(0)["ham", "word:now"] == pytest.approx(math.log((4 / 6) / (2 / 8)), rel=1e-5)


def test_texts_that_both_classes_rule_out_are_kept_off_the_boundary(qapp):
    run = workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", "words", alpha=0)
    found, ruled_out = compute("boundary", run), np.isneginf(run.evaluation.scores)
    assert found.placed.undefined.tolist() == ruled_out.all(axis=1).tolist() and ruled_out.all(axis=1).any()
    assert (found.placed.xy[found.placed.undefined, 1] < found.placed.y_range[0]).all()
    assert "The colour behind" not in found.caption and "no score" in found.caption
    figure = PLOTS["boundary"].draw(found)
    assert all(mark in render(figure, "svg").decode() for mark in ("−∞", "+∞", "no score"))


def test_the_learnt_plane_keeps_the_classes_apart_but_invents_no_order(toy_run):
    run = toy_run(4, "mlp")
    found = compute("boundary", run)
    assert np.mean(found.plane.truth == found.plane.predicted) > 0.6
    assert found.wrong.tolist() == (~run.evaluation.correct).tolist()
    assert found.misplaced.tolist() == (found.plane.predicted != run.evaluation.predicted).tolist()
    labels = random.Random(0).sample(list(run.corpus.labels), len(run.corpus))
    noise = workbench.evaluate(replace(run.corpus, labels=labels), "svm", "words,bigrams,trigrams")
    trained = compute("boundary", noise, view="refit", part="train").plane
    assert np.mean(trained.truth == trained.predicted) < 0.5


@pytest.mark.slow
def test_learners_side_by_side_share_their_points(toy_run):
    found = compute("boundary", toy_run(2), compare=("tree", "svm", "mlp"))
    assert len(found.beside) == 2 and all((each.plane.xy == found.plane.xy).all() for each in found.beside)
    with pytest.raises(workbench.WorkbenchError, match="At most 4"):
        compute("boundary", toy_run(2), compare=("tree", "svm", "mlp", "maxent", "perceptron"))


def test_an_outlier_is_pinned_to_the_edge_and_the_axes_name_what_pulls(toy_run):
    found = compute("boundary", toy_run(2))
    low, high = (end.split(": ") for end in found.ends[0])
    assert (low[0], high[0]) == ("a", "b")
    assert low[1].startswith("often with “a") and high[1].startswith("often with “b")
    assert len(found.ends) == 1
    xy = found.plane.xy.copy()
    xy[0] = 1e6
    placed = Placement.of(replace(found.plane, xy=xy))
    assert placed.pinned[0] and placed.x_range[1] < 2 * found.placed.x_range[1]


@pytest.mark.parametrize(
    ("scores", "scored", "opening"),
    [
        ([60, 70, 75], 200, "Still rising"),
        ([60, 75, 75.2], 200, "Almost flat"),
        ([95, 98.4, 99.2], 2000, "Still rising"),
        ([60, 75, 70], 200, "No steady gain"),
        ([60, 75, 72], 50, "No clear gain"),
        ([60, 70, 80], 10, "There are too few"),
    ],
)
def test_the_learning_curves_caption_follows_its_numbers(scores, scored, opening):
    line = Series("dev", np.array([100.0, 200, 400]), np.array(scores, float))
    assert _verdict(line, ACCURACY, scored).startswith(opening)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [each.name for each in PLOTS if each.routine])
def test_a_greyscale_export_has_no_colour(qapp, toy_run, kind):
    figure = PLOTS[kind].draw(compute(kind, toy_run(3, "crf" if kind == "transitions" else "svm", C=0.9)))

    def colourfulness(page):
        image = at_once(image_of(figure, page)).convertToFormat(QImage.Format.Format_RGBX8888)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)
        return np.ptp(pixels, axis=1).max()

    assert colourfulness(Page(scale=2, greyscale=True)) <= 2 < colourfulness(Page(scale=2))


def test_an_export_takes_the_users_words_as_text(qapp, toy_run):
    figure = PLOTS["boundary"].draw(compute("boundary", toy_run(2)))
    page = Page(
        title="<b>Mine", x_label="left & right", y_label="height", legend_names={"a": "apples"}, text_size=18
    )
    svg = render(figure, "svg", page).decode()
    assert all(
        words in svg for words in ("&lt;b&gt;Mine", "left &amp; right", "height<", "apples", 'font-size="18"')
    )
    assert "apples" not in render(figure, "svg", replace(page, legend=False)).decode()
