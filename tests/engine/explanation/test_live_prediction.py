"""What Try it and the Errors tab say about one text."""

from dataclasses import replace

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.live_prediction import try_text


def test_a_word_with_one_sense_says_why_it_is_not_certain(tmp_path):
    rows = ["bank,money,the [[bank]] lends", "bank,river,a muddy [[bank]]", "otter,animal,an [[otter]] swam"]
    (path := tmp_path / "words.csv").write_text("\n".join(["word,sense,text", *rows * 2]))
    model = workbench.train(workbench.read(path))
    otter, bank = (
        try_text(model, text, None, {}, Progress()) for text in ("the otter ate", "the bank lends")
    )
    assert "only one sense in training" in otter.warnings[0] and not otter.evidence.has_sum
    assert not bank.warnings and bank.evidence.has_sum


def test_a_word_that_is_shaded_for_the_rival_is_not_listed_as_evidence_for_the_answer():
    corpus = workbench.Corpus.from_texts(["good life", "good", "bad", "bad poor"], ["+", "+", "-", "-"])
    model = workbench.train(corpus, "naive-bayes", ["words"])
    evidence = try_text(model, "good life", None, {}, Progress()).evidence
    assert evidence.label == "+" and {"good", "life"} <= set(evidence.in_favour(1000))
    good, life = evidence.shades
    # The word's other features outweigh it, or leave it too faint to be coloured.
    for weight in (-good.weight, good.weight / 100):
        listed = replace(evidence, shades=[good, life._replace(weight=weight)]).in_favour(1000)
        assert "good" in listed and not any("life" in name for name in listed)


def test_the_evidence_for_an_answer_leaves_out_the_evidence_against_it():
    corpus = workbench.Corpus.from_texts(["good fine", "good", "bad", "bad poor"], ["+", "+", "-", "-"])
    model = workbench.train(corpus, "naive-bayes", ["words"])
    evidence = try_text(model, "fine bad good", None, {}, Progress()).evidence
    assert (evidence.label, evidence.in_favour(8)) == ("+", ["good", "fine"])
