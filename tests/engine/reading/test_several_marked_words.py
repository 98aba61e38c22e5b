"""A table whose [[marks]] are on several words, with no column that names them."""

import pytest

import workbench
from workbench.engine.reading.read import read_pasted

TWO_WORDS = {"river": ["banks"], "money": ["bank"], "living": ["plant"], "factory": ["plant", "plants"]}


def table(marked, times=1):
    rows = [(sense, word) for sense, words in marked.items() for word in words] * times
    lines = (f"{sense},a {sense} n{at} by the [[{word}]]" for at, (sense, word) in enumerate(rows))
    return "\n".join(["sense,text", *lines])


@pytest.mark.parametrize(
    ("marked", "tasks"),
    [
        (TWO_WORDS, ["bank", "bank", "plant", "plant", "plant"]),
        ({"river": ["bank"], "money": ["banks"]}, None),
        ({"literal": ["bank", "plant"], "figurative": ["plant", "root"]}, None),
        ({"river": ["banco"], "money": ["banco"], "bench": ["banquillo"]}, None),
    ],
)
def test_words_with_senses_of_their_own_get_a_model_each(marked, tasks):
    assert read_pasted(table(marked)).tasks == tasks


def test_the_baseline_knows_the_word_and_a_test_file_gets_the_same_words(tmp_path):
    (train := tmp_path / "a.csv").write_text(table(TWO_WORDS, 10))
    (test := tmp_path / "b.csv").write_text(table({"factory": ["plants"]}, 2).replace(" n", " other"))
    corpus = workbench.read(train)
    # Half of the uses of "bank" and two thirds of those of "plant" have its commonest sense.
    assert workbench.evaluate(corpus, cv=5).main_score["baseline"] == pytest.approx(0.6, abs=0.05)
    assert workbench.evaluate(corpus, test=workbench.read(test)).accuracy == 1
    assert workbench.train(corpus).predict(["a river by the bank", "living plants"]) == ["river", "living"]
