"""Every real corpus opens as it is, with its published counts."""

import json
import re
from collections import Counter

import pytest

from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.reading.samples import PROVENANCE, SAMPLES

pytestmark = pytest.mark.slow

SERVE = {"SERVE10": 1814, "SERVE12": 1272, "SERVE2": 853, "SERVE6": 439}
MAILS = {"easy_ham": 2500, "easy_ham_2": 1400, "hard_ham": 250, "spam": 500, "spam_2": 1396}
# The documents, or those of each part; then the classes, or those of each class.
COUNTS = {
    "sms/SMSSpamCollection": (5574, {"ham": 4827, "spam": 747}),
    "sms/spam.csv": (5572, {"ham": 4825, "spam": 747}),
    "sms/spam.xlsx": (5572, {"ham": 4825, "spam": 747}),
    "spamassassin.tar.gz": (6046, MAILS),
    "20news-bydate.tar.gz": ({"train": 11314, "test": 7532}, 20),
    "senses/plant.wsd": (188, {"plant%factory": 102, "plant%living": 86}),
    "senses/crane.wsd": (95, 2),
    "senses/bass.wsd": (106, 2),
    "senses/serve.pos": (4378, SERVE),
    "senses/serve-v.train.xml": (4378, SERVE),
    "senses/line.pos": (4146, 6),
    "trec": ({"train": 5452, "test": 500}, 50),
    "mr": (10662, {"neg": 5331, "pos": 5331}),
    "banking77": ({"train": 10003, "test": 3080}, 77),
    "waimai_10k.csv": (11987, {"0": 7987, "1": 4000}),
    "formats/ReutersCorn-train.arff": (1554, 2),
    "formats/ReutersCorn-test.arff": (604, 2),
    "formats/iris.arff": (150, 3),
    "formats/emotion_test.jsonl": (2000, 6),
    "formats/heart_scale": (270, 2),
    "formats/mallet-training.tsv": (200, 2),
    "formats/cheeseDisease.train": (1765, 2),
    "formats/book-excerpts.tab": (140, 2),
    "formats/Gallup.csv": (942, {"Negative": 508, "Positive": 434}),
    "formats/doccano.jsonl": (3, {"negative": 1, "positive": 2}),
    "formats/label-studio.json": (1, {"Positive": 1}),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(corpora, name):
    documents, classes = COUNTS[name]
    corpus = read_corpus([corpora / name])
    assert (Counter(corpus.parts) if corpus.parts else len(corpus)) == documents
    assert (corpus.class_counts if isinstance(classes, dict) else len(corpus.classes)) == classes
    assert len(set(corpus.ids)) == len(corpus.labelled) == len(corpus)
    assert corpus.targets is None or all(corpus.targets)


def test_sms_texts_are_whole(corpora):
    texts = read_corpus([corpora / "sms/SMSSpamCollection"]).texts
    assert (len(set(texts)), sum(text.startswith('"') for text in texts)) == (5171, 54)
    assert "50 rows" in read_corpus([corpora / "sms/spam.csv"]).warnings[-1]


def test_senseval_3(corpora):
    folder = corpora / "senseval3"
    corpus = read_corpus([folder])
    assert (Counter(corpus.parts), len(corpus.task_names)) == ({"train": 7860, "test": 3944}, 57)
    test = read_corpus([folder / "EnglishLS.test"], ReadOptions(key=folder / "EnglishLS.test.key"))
    assert test.labels == corpus.labels[7860:]
    assert (len(test.labelled), test.labels[4]) == (3944, ("38201", "U"))


@pytest.mark.parametrize(
    ("name", "sentences"),
    [("wnut17train.conll", 3394), ("emerging.dev.conll", 1009), ("en_ewt-ud-dev.conllu", 2001)],
)
def test_sentences(corpora, name, sentences):
    corpus = read_corpus([corpora / "tokens" / name])
    assert (len(set(corpus.groups)), corpus.warnings) == (sentences, ())


def test_cooking_has_several_labels_a_line(corpora):
    paths = [corpora / "formats/cooking.stackexchange.txt"]
    assert len(read_corpus(paths).classes) > 700 and read_corpus(paths).multi_label
    assert len(read_corpus(paths, ReadOptions(multi_label="first"))) == 15404


def test_awkward_inputs(corpora):
    folder = corpora.parent / "inputs"
    cases = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    plain = {name: case for name, case in cases.items() if "classes" in case and "args" not in case}
    assert len(plain) > 30
    for name, case in plain.items():
        assert read_corpus([folder / name], may_lack_labels=True).class_counts == case["classes"], name


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_samples_read_cleanly_and_say_who_wrote_them(sample):
    corpus = read_corpus([f"sample:{sample.name}"])
    assert (corpus.warnings, corpus.assumptions) == ((), (PROVENANCE,))
    assert (len(corpus.classes) > 1) == (sample.name != "tickets")


def test_mirrored_pairs_share_a_group():
    corpus = read_corpus(["sample:word-order"])
    assert set(Counter(corpus.groups).values()) == {2}
    bags = {
        (group, *sorted(re.findall(r"\w+", text.lower())))
        for group, text in zip(corpus.groups, corpus.texts, strict=True)
    }
    assert len(bags) == len(corpus) / 2
