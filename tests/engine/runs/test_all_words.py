"""An all-words corpus: thousands of target words, most of which have one sense."""

import json
import runpy
import zipfile
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.sense_table import SenseTable, stacked
from workbench.engine.corpus.targets import find_target
from workbench.engine.evaluation.evaluation import class_margin
from workbench.engine.reading import limits
from workbench.engine.runs.history import record_history
from workbench.engine.runs.project import Project
from workbench.engine.runs.target_words import by_word
from workbench.engine.storage.project_file import load_project, save_project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

AMBIGUOUS = [
    *((f"the {cue} number{at}", "bank", cue) for at in range(12) for cue in ("river", "money", "money")),
    *((f"some {cue} item{at}", "bass", cue) for at in range(6) for cue in ("fish", "music", "beer")),
]


def write(folder, name, uses):
    """Each use is the words before a target, the target and its sense."""
    sentences = (
        f'<sentence id="s{at}">'
        + "".join(f'<wf lemma="{each}" pos="X">{each}</wf>' for each in before.split())
        + f'<instance id="{name}.t{at}" lemma="{word}" pos="NOUN">{word}</instance></sentence>\n'
        for at, (before, word, _) in enumerate(uses)
    )
    (xml := folder / f"{name}.data.xml").write_text(f"<corpus><text>\n{''.join(sentences)}</text></corpus>")
    key = "".join(f"{name}.t{at} {word}%{sense}\n" for at, (_, word, sense) in enumerate(uses))
    (folder / f"{name}.key").write_text(key)
    return workbench.read(xml, key=folder / f"{name}.key")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("all-words")
    rare = [(f"just one{at}", f"w{at}", "only") for at in range(limits.CLASSES + 1)]
    tried = [("a river", "bank", "river"), ("no money", "bank", "money"), ("cold beer", "bass", "beer")]
    tried += [("again", "w7", "only"), ("otherwise", "w8", "second"), ("never met", "stranger", "only")]
    return workbench.evaluate(write(folder, "train", AMBIGUOUS + rare), test=write(folder, "test", tried))


def test_it_scores_as_worked_out_by_hand(run):
    scored = run.evaluation
    assert len(run.corpus.classes) > limits.CLASSES and scored.scores.values.shape == (6, 4)
    assert scored.correct.tolist() == [True, True, True, True, False, False]
    # Guessing gets "money", "beer" (the first of a tie) and w7. Nobody can answer for a word never met.
    assert scored.baseline == pytest.approx(3 / 6)
    baselines = {word: part.baseline for word, part in by_word(run).items()}
    assert baselines == {"bank.n": 0.5, "bass.n": 1, "stranger.n": 0, "w7.n": 1, "w8.n": 0}
    assert run.corpus.first_task == "bank.n"


def test_its_model_is_saved_in_few_arrays_and_predicts_alike(run, tmp_path):
    model, texts = run.model(Progress()), ["by the river [[bank]]", "the fish bass", "a w12", "nothing known"]
    model.save(tmp_path / "a.wbmodel")
    assert len(zipfile.ZipFile(tmp_path / "a.wbmodel").namelist()) < 200
    loaded = workbench.load_model(tmp_path / "a.wbmodel")
    assert loaded.predict(texts) == ["bank%river", "bass%fish", "w12%only", ""]
    assert np.array_equal(loaded.scores(texts), model.scores(texts))
    chances = loaded.predict_proba(texts)
    assert chances.shape == (4, len(model.classes)) and chances.sum(axis=1) == pytest.approx(1)
    assert np.count_nonzero(chances[:3], axis=1).tolist() == [2, 3, 1]
    assert loaded.explain("a w12")["label"] == "w12%only"


def test_its_project_keeps_the_scores(tmp_path):
    run = workbench.evaluate(write(tmp_path, "a", [*AMBIGUOUS, ("lone", "w", "only")]), cv=3)
    (project := Project(run.experiment, run.recipe)).add(run)
    save_project(project, tmp_path / "a.wbproject", Progress())
    loaded = load_project(tmp_path / "a.wbproject", Progress())[0].records[0].run
    assert np.array_equal(loaded.evaluation.scores, run.evaluation.scores)
    assert loaded.main_score == run.main_score


def test_one_word_still_has_a_limit(tmp_path):
    uses = [(f"use{at}", "bank", at) for at in range(limits.CLASSES + 1)]
    with pytest.raises(WorkbenchError, match=r'"bank.n" in .* has 5,001 classes, over the limit of 5,000'):
        write(tmp_path, "a", [*uses, ("a", "bass", "fish")])


def test_a_word_that_gets_no_features_is_given_its_commonest_sense(tmp_path):
    bare = [("", "plant", sense) for sense in ("tree", "works", "works")]
    corpus = write(tmp_path, "a", AMBIGUOUS + bare)
    model = workbench.train(corpus, templates=["context"])
    assert model.predict(["a plant", "the river bank"]) == ["plant%works", "bank%river"]
    with pytest.raises(WorkbenchError, match="No features are left"):
        workbench.train(
            replace(corpus, texts=["bank"] * len(corpus), targets=[(0, 4)] * len(corpus)),
            templates=["context"],
        )


@pytest.mark.parametrize("seed", range(5))
def test_a_table_by_word_is_indexed_as_the_whole_array_is(seed):
    random, tables, arrays = np.random.default_rng(seed), [], []
    for most in (2, 5):
        table, whole = SenseTable.empty(8, most, 12), np.full((8, 12), -np.inf)
        for rows in np.arange(6).reshape(3, 2):
            ids = random.permutation(12)[: random.integers(1, most + 1)]
            whole[rows[:, None], ids] = values = random.normal(size=(2, len(ids)))
            table.put(rows, ids, values)
        tables.append(table)
        arrays.append(whole)
    table, whole = stacked(tables), np.vstack(arrays)
    rows, ids = random.permutation(16), random.integers(12, size=16)
    every = slice(None)
    for key in (every, 3, rows, rows > 7, (3, 4), (3, ids), (rows, ids), (rows, 4), (every, 4), (every, ids)):
        assert np.array_equal(table[key], whole[key])
    assert np.array_equal(class_margin(table, ids), class_margin(whole, ids))


def test_a_word_with_one_sense_says_why_it_has_no_plots(run):
    with pytest.raises(WorkbenchError, match="has only one sense"):
        run.model(Progress()).classifier_for("w7.n")
    with pytest.raises(WorkbenchError, match="has only one sense"):
        record_history(run.experiment, run.recipe, *run.first_pair("w7.n"), Progress())
    with pytest.raises(WorkbenchError, match="No training document has the target word"):
        run.model(Progress()).classifier_for("stranger.n")


def test_a_target_is_found_alike_among_few_forms_or_many():
    few = {"take", "take place", "o'clock", "café", "银行"}
    many = few | {f"w{at}" for at in range(3000)}
    for text in (
        "It TAKES, or will Take  place",
        "at ten o'clock",
        "un Café",
        "去银行了",
        "a mistake",
        "我take",
    ):
        assert find_target(text, many) == find_target(text, few)
    assert find_target("w12x w12", many) == (5, 8)


def test_the_model_as_python_knows_the_words_with_one_sense(tmp_path):
    model = workbench.train(write(tmp_path, "a", [*AMBIGUOUS, ("lone", "w", "only")]), templates=["context"])
    workbench.export(model, tmp_path / "m.py")
    predict = runpy.run_path(str(tmp_path / "m.py"))["predict"]
    assert predict(["a w", "the river bank"]) == ["w%only", "bank%river"]


def test_rows_are_grouped_by_word(run):
    rows, expected = np.random.default_rng(0).permutation(200), defaultdict(list)
    for at, row in enumerate(rows):
        expected[run.corpus.tasks[row]].append(at)
    assert {word: at.tolist() for word, at in run.corpus.by_task(rows).items()} == expected
    senses = Counter(word for word, _ in set(zip(run.corpus.tasks, run.corpus.labels, strict=True)))
    assert dict(zip(run.corpus.task_names, run.corpus.senses_by_task, strict=True)) == senses


def test_predict_lists_only_the_senses_of_each_texts_own_word(run, tmp_path, capsys):
    run.model(Progress()).save(model := tmp_path / "a.wbmodel")
    (texts := tmp_path / "new.csv").write_text("text\nby the river [[bank]]\nnothing known\n")
    assert dispatch(["predict", str(model), str(texts), "--json"]) == 0
    bank, unknown = json.loads(capsys.readouterr().out)["predictions"]
    assert set(bank["scores"]) == set(bank["probabilities"]) == {"bank%river", "bank%money"}
    assert sum(bank["probabilities"].values()) == pytest.approx(1)
    assert unknown["scores"] == {}


def test_a_word_seen_with_one_sense_is_as_sure_as_it_is_right(tmp_path):
    random = np.random.default_rng(0)
    # Half of the words have a second sense, which they take two times in five.
    words = [(f"w{at}", 0.4 * (at % 2), 1 + at // 2 % 3) for at in range(3000)]

    def uses(times):
        drawn = (
            (word, random.random() < second) for word, second, count in words for _ in range(times or count)
        )
        return [(f"the n{at}", word, int(sense)) for at, (word, sense) in enumerate(drawn)]

    model = workbench.train(write(tmp_path, "train", uses(0)), "majority")
    new = write(tmp_path, "new", uses(2))
    found = model.apply(new, Progress()).calibrated(Progress())
    right = np.array([label in truth for label, truth in zip(found.labels, new.labels, strict=True)])
    for seen in (1, 2):
        alone = np.array([model.tasks[word].class_counts == (seen,) for word in new.tasks])
        assert found.confidence[alone].mean() == pytest.approx(right[alone].mean(), abs=0.03)
        assert right[alone].mean() < 0.9
