import gc
import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As in the app: BLAS's own threads would spin on the cores that jobs fill.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared"
NO_CORPORA = "the real corpora are not in ../shared/corpora"
# A skip for a test that cannot apply to this operating system gives a reason that starts so.
OTHER_SYSTEM = "not on this system"


def pytest_addoption(parser):
    parser.addoption(
        "--require-extras",
        action="store_true",
        help="fail a test that skips, unless for want of the real corpora or of another operating system",
    )


def refuse_skip(report, config):
    if config.getoption("require_extras") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith((NO_CORPORA, OTHER_SYSTEM)):
            report.outcome, report.longrepr = "failed", f"--require-extras forbids this skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector.config)


def pytest_collection_finish():
    # As in the app: Qt crashes if the collector happens to run on a worker thread.
    gc.disable()
    gc.freeze()


@pytest.fixture(autouse=True)
def collect_young_garbage():
    yield
    gc.collect(0)


@pytest.fixture(autouse=True, scope="module")
def collect_all_garbage():
    yield
    gc.collect()


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """Keeps settings, autosaves and logs out of the user's folders. Compiled kernels stay shared."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("config", "data", "log"):
        monkeypatch.setenv(f"WORKBENCH_{kind.upper()}_DIR", str(home / kind))


@pytest.fixture(autouse=True)
def no_earlier_inputs():
    from workbench.engine.writing.inputs import forget_inputs

    forget_inputs()


@pytest.fixture(scope="session")
def corpora():
    if not (SHARED / "corpora").is_dir():
        pytest.skip(NO_CORPORA)
    return SHARED / "corpora"


@pytest.fixture(scope="session")
def toy_run():
    """Makes a run on 240 seeded texts whose words, such as b3, lean towards the class of their letter."""
    import functools
    import random

    import workbench
    from workbench.engine.base.progress import Progress
    from workbench.engine.model.recipe import Recipe, build_recipe
    from workbench.engine.workflows.evaluate import score_recipe

    @functools.cache
    def make(classes, learner="svm", protocol="hold-out", names=None, **settings):
        if learner == "crf":
            tokens = workbench.read("sample:names")
            return score_recipe(tokens, Recipe.default(tokens), Progress())
        draw, letters = random.Random(classes), "abcdefghijklmnopqrstuvwxyz"[:classes]
        labels = [letters[at % classes] for at in range(240)]
        texts = [
            " ".join(
                (own if draw.random() < 0.4 else draw.choice(letters)) + str(draw.randrange(6))
                for _ in range(10)
            )
            for own in labels
        ]
        corpus = workbench.Corpus.from_texts(
            texts, [(names or letters)[letters.index(each)] for each in labels]
        )
        settings["protocol"] = protocol
        recipe = build_recipe(Recipe.default(corpus), learner=learner, templates="words", settings=settings)
        return score_recipe(corpus, recipe, Progress())

    return make


@pytest.fixture
def own_templates():
    """Forgets the templates of any file that the test ran."""
    from workbench.engine.features.templates import TEMPLATES

    yield
    for name in [kind.name for kind in TEMPLATES if kind.file]:
        TEMPLATES.remove(name)


@pytest.fixture
def text_learner():
    """The manual's learner of raw text, registered for one test. Gives its name."""
    import re
    from dataclasses import dataclass

    import numpy as np

    from workbench.engine.learners import LEARNERS

    manual = (Path(__file__).parents[1] / "docs" / "extending.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"^```python\n(import zlib.*?)^```", manual, re.MULTILINE | re.DOTALL)
    exec(code, {"__name__": __name__, "LEARNERS": LEARNERS, "dataclass": dataclass, "np": np})
    yield "compression"
    LEARNERS.remove("compression")


@pytest.fixture
def toy_encoder(monkeypatch):
    """Stands in for the pretrained encoder, and gives the list of the texts that it has read.

    A text's vector is the sum of its words'. Words with the same first three letters are alike.
    """
    import functools
    import re
    import zlib

    import numpy as np

    from workbench.engine.features.embeddings import lazy_vectors
    from workbench.engine.features.templates import embedding

    class Encoder(list):
        @staticmethod
        @functools.cache
        def word(word):
            return np.random.default_rng(zlib.crc32(word.encode())).normal(size=48)

        def vector(self, text):
            words = re.findall(r"\w+", text.lower()) or ["."]
            total = sum(self.word(word[:3]) + 0.5 * self.word(f"{word}.") for word in words)
            return (total / np.linalg.norm(total)).astype(np.float32)

    encoder = Encoder()

    def embed(_, passages, *rest):
        encoder.extend(texts := [" ".join(filter(None, passage)) for passage in passages])
        return np.array([encoder.vector(text) for text in texts])

    monkeypatch.setattr(lazy_vectors, "embed", embed)
    for name in ("fetch_files", "encoder_for", "local_files", "_missing"):
        monkeypatch.setattr(embedding, name, lambda *_: None)
    monkeypatch.setattr(embedding.Pretrained, "cannot_predict", lambda *_: None)
    return encoder
