import csv
import io
import runpy

import numpy as np
import pytest
import scipy.sparse
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.explanation.evidence import weigh
from workbench.engine.explanation.sums import sums_for
from workbench.engine.explanation.weight_tables import weight_table
from workbench.engine.features import defaults, memory
from workbench.engine.labelling.rules import suggested_rules
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.linear import pruning
from workbench.engine.learners.linear.svm import SVM
from workbench.engine.learners.sparse_weights import SparseLinear
from workbench.engine.learners.weights import Linear
from workbench.engine.learners.weights_by_class import SparseWeightsByClass, WeightsByClass
from workbench.engine.runs.facets import facet
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.workflows.exports import write_weights
from workbench.plots.canvas.choices import Choices
from workbench.plots.registry import PLOTS

P, CLASSES = Progress(), 70


def word(number):
    return "w" + "".join(chr(ord("a") + int(digit)) for digit in str(number))


def corpus_of(count, seed=0, several=False):
    """Class k owns the words 3k to 3k + 2. The other words follow Zipf's law, so many occur once."""
    random, texts, labels = np.random.default_rng(seed), [], []
    for row in range(count):
        own = {row % CLASSES, *random.integers(CLASSES, size=int(several)).tolist()}
        words = [3 * each + random.integers(3) for each in own for _ in range(3)]
        texts.append(" ".join(map(word, [*words, *(1000 + random.zipf(1.3, 12) % 10**6)])))
        labels.append([f"c{each:02}" for each in own])
    return workbench.Corpus.from_texts(texts, labels if several else [own[0] for own in labels])


def dataset_of(several=False):
    random = np.random.default_rng(0)
    # Columns that many rows have, and columns that one row has, or none.
    common, rare = (scipy.sparse.random(400, *shape, random_state=0) for shape in ((60, 0.1), (900, 0.002)))
    X = scipy.sparse.hstack([common, -rare], format="csr", dtype=np.float32)
    y = random.permutation(np.append(np.arange(CLASSES), random.zipf(1.5, 400 - CLASSES) % CLASSES))
    y = (y[:, None] == np.arange(CLASSES)) | (random.random((400, CLASSES)) < 0.02) if several else y
    return Dataset(X, y if several else y.astype(np.int32), tuple(f"c{at:02}" for at in range(CLASSES)))


@pytest.fixture
def pruned(monkeypatch):
    """Small models are pruned too, and whatever makes their dense weights again fails."""
    monkeypatch.setattr(pruning, "MOST_DENSE_WEIGHTS", 1000)
    monkeypatch.setattr(pruning, "KEPT_WEIGHTS", 4000)
    monkeypatch.setattr(SparseLinear, "class_weights", lambda _: pytest.fail("the weights were made dense"))


@pytest.mark.parametrize("several", [False, True])
def test_with_room_for_every_weight_it_is_liblinears_svm(pruned, monkeypatch, several):
    monkeypatch.setattr(pruning, "KEPT_WEIGHTS", 10**9)
    data = dataset_of(several)
    (last,) = SVM(tolerance=1e-8).fit_pruned(data, P)
    peers = OneVsRestClassifier(LinearSVC(tol=1e-8, max_iter=10**5)).fit(data.X, data.y).estimators_
    ours = last.parameters()
    assert np.abs(ours.weights.toarray() - np.vstack([each.coef_ for each in peers]).T).max() < 2e-3
    assert ours.bias == pytest.approx([each.intercept_[0] for each in peers], abs=2e-3)


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"loss": "hinge"}])
def test_kept_weights_are_unchanged_and_so_is_each_mean_score(pruned, options):
    data = dataset_of()
    whole, ours = (SVM(tolerance=1e-7, prune=each, **options).solve(data, P) for each in (False, True))
    kept = ours.weights.toarray()
    assert isinstance(whole, Linear) and 3600 < np.count_nonzero(kept) <= 4000
    assert np.abs(kept - whole.weights)[kept != 0].max() < 0.02
    assert np.abs(kept[kept != 0]).mean() > 5 * np.abs(whole.weights[kept == 0]).mean()
    assert ours.scores(data.X).mean(axis=0) == pytest.approx(whole.scores(data.X).mean(axis=0), abs=2e-3)
    assert np.allclose(ours.scores(data.X), data.X @ kept.astype(float) + ours.bias)


def test_the_model_does_not_depend_on_the_threads(pruned, monkeypatch):
    found = []
    for threads in "14":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        found.append(SVM().solve(dataset_of(), P))
    assert (found[0].weights != found[1].weights).nnz == 0 and (found[0].bias == found[1].bias).all()


def test_only_large_models_of_many_classes_are_pruned():
    assert SVM().prunes(50_000, 1000) and not SVM(prune=False).prunes(50_000, 1000)
    assert not SVM().prunes(5_000_000, 64) and not SVM().prunes(400_000, 90)
    assert type(SVM().solve(dataset_of(), P)) is Linear


def test_sparse_weights_read_as_the_dense_ones_do():
    table = scipy.sparse.random(50, 9, 0.2, "csr", np.float32, random_state=0)
    table.data -= 0.3
    table = scipy.sparse.hstack([table, np.zeros((50, 1), np.float32)], format="csr")
    ours, dense, some = SparseWeightsByClass(table), WeightsByClass(table.toarray()), np.arange(3, 40, 2)
    for at in range(10):
        assert (ours.of(at) == dense.of(at)).all() and (ours.lookup(at)[some] == dense.of(at)[some]).all()
        assert ours.lookup(at)[49].item() == dense.of(at)[49]
        for columns in (some, some[:0], np.arange(50)):
            assert ours.kept(at, columns).tolist() == columns[dense.of(at)[columns] != 0].tolist()
    mix, ids = np.arange(6.0).reshape(3, 2), np.array([7, 0, 2])
    assert np.allclose(ours.times(mix, ids), dense.times(mix, ids), atol=1e-6)
    assert (ours.best_classes() == np.where(dense.table.max(axis=1) > 0, dense.best_classes(), -1)).all()


@pytest.mark.parametrize("several", [False, True])
def test_a_pruned_model_predicts_explains_and_is_saved(pruned, tmp_path, several):
    corpus, new = corpus_of(900, several=several), corpus_of(300, 1, several)
    ours, whole = (workbench.evaluate(corpus, "svm", ["words"], test=new, prune=on) for on in (True, False))
    assert ours.main_score["value"] > whole.main_score["value"] - 0.02 > 0.8 and ours.size < whole.size / 5
    model = workbench.train(corpus, templates=["words"])
    model.save(tmp_path / "a.wbmodel")
    again = workbench.load_model(tmp_path / "a.wbmodel")
    assert (again.scores(new) == model.scores(new)).all() and again.predict(new) == model.predict(new)
    assert np.allclose(again.predict_proba(new), model.predict_proba(new))
    assert {name for name, _ in again.top_weights(3)["c01"]} == {f"word:{word(each)}" for each in (3, 4, 5)}
    assert ("c01", word(5)) in suggested_rules(corpus, again)

    evidence = weigh(again, new.take(np.array([0])), P)
    found = evidence.explanation
    assert np.allclose(found.bias + found.contributions.sum(axis=0), model.scores(new)[0], atol=1e-5)
    assert sums_for(evidence)

    workbench.export(again, tmp_path / "a.py")
    judged = runpy.run_path(str(tmp_path / "a.py"))["judged"]
    assert np.allclose([judged(text)[1] for text in new.texts[:20]], model.scores(new)[:20], atol=1e-5)


def test_its_table_and_export_hold_the_kept_weights(pruned, tmp_path):
    model = workbench.train(corpus_of(500), templates=["words"])
    task = model.tasks[""]
    dense, columns = task.parameters.weights.toarray(), np.arange(task.space.size)
    table = weight_table(task, columns, "", None, "", P).sorted_by(table_column := 5, True, P)
    assert table.header[table_column] == "c03" and table.order[0] == dense[:, 3].argmax()
    write_weights(model, tmp_path / "a.csv", P)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    written = np.zeros_like(dense)
    for row in rows:
        written[task.space.column(row["feature"]), task.classes.index(row["class"])] = float(row["weight"])
    assert len(rows) == np.count_nonzero(dense) and np.allclose(written, dense)


@pytest.mark.parametrize(
    ("kind", "choices"),
    [
        ("weights", {"search": "wb"}),
        ("boundary", {"part": "train"}),
        ("boundary", {"classes": ("c01", "c02")}),
        ("boundary", {"all_classes": True}),
        ("boundary", {"view": "refit", "all_classes": True}),
    ],
)
def test_plots_need_no_dense_weights(pruned, kind, choices):
    run = workbench.evaluate(corpus_of(700), templates=["words"])
    assert run.facts["per cent of weights kept"] < 5
    assert PLOTS[kind].compute(run, Choices(**choices), P).caption


def test_one_label_is_set_against_the_rest(pruned):
    run = workbench.evaluate(corpus_of(500, several=True), templates=["words"])
    one, texts = facet(run, "c05", P), run.corpus.take(np.arange(20))
    task = one.model(P).tasks[""]
    X = task.space.transform(run.experiment.cache, np.arange(20), P)
    scores = task.parameters.scores(X)[:, task.classes.index("c05")]
    assert np.ptp(scores - run.model(P).scores(texts)[:, 5]) < 1e-5


@pytest.mark.parametrize(("name", "value"), [("classes", CLASSES), ("classes", -1), ("starts", 10**6)])
def test_a_damaged_model_is_refused(pruned, tmp_path, rewrite, name, value):
    model = workbench.train(corpus_of(300), templates=["words"])
    model.save(path := tmp_path / "a.wbmodel")
    array = model.tasks[""].parameters.to_saved()[1][name].copy()
    array[1] = value
    np.save(data := io.BytesIO(), array)
    rewrite(path, members={f"tasks/0/parameters/{name}.npy": data.getvalue()})
    with pytest.raises(workbench.WorkbenchError, match="damaged"):
        workbench.load_model(path)


@pytest.mark.parametrize("several", [False, True])
def test_a_run_from_before_pruning_is_refitted_whole(started, rewrite, tmp_path, monkeypatch, several):
    project = started(corpus_of(500, several=several))
    save_project(project, path := tmp_path / "a.wbproject", P)
    rewrite(path, lambda header: header["runs"][0]["recipe"]["learner_options"].pop("prune"))
    before = project.records[0].run.model(P).scores(project.corpus)
    assert load_project(path, P)[0].records[0].run.recipe == project.recipe
    monkeypatch.setattr(pruning, "MOST_DENSE_WEIGHTS", 1000)
    monkeypatch.setattr(pruning, "KEPT_WEIGHTS", 4000)
    assert (load_project(path, P)[0].records[0].run.model(P).scores(project.corpus) == before).all()


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("learner", ["maxent", "naive-bayes", "perceptron", "multiclass-svm", "nbsvm"])
def test_other_learners_are_refused_with_a_cure_that_works(pruned, monkeypatch, learner, several):
    corpus = corpus_of(300, several=several)
    monkeypatch.setattr(memory, "SMALL", 100_000)
    monkeypatch.setenv("WORKBENCH_MEMORY_GB", "0.0003")
    with pytest.raises(workbench.WorkbenchError, match=r"Switch off words .* raise min-count.* choose svm"):
        workbench.train(corpus, learner, ["words"])
    assert workbench.train(corpus, "svm", ["words"]).classes


def test_a_large_corpus_of_many_labels_starts_without_pairs_of_words(monkeypatch):
    def templates(labels, several=True, text="one two"):
        given = [[f"a{at}", "b"][: 1 + several] for at in range(labels)]
        return [each.name for each in defaults.default_templates(Corpus.from_texts([text] * labels, given))]

    assert "char-ngrams" in templates(400)
    monkeypatch.setattr(defaults, "_MOST_FOR_CHARACTERS", 100)
    assert templates(400) == ["words"]
    assert templates(200) == templates(400, False) == templates(400, text="很好吃") == ["words", "bigrams"]
