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
def kept_folder(tmp_path, monkeypatch):
    """Keeps the models of costly learners out of the user's cache."""
    from workbench.engine.runs import kept_models

    monkeypatch.setattr(kept_models, "kept_folder", lambda: tmp_path / "kept")
    return tmp_path / "kept"


@pytest.fixture
def costly_learner(kept_folder):
    """A learner that says that it is costly, and is not. Its `fits` lists the size of each training."""
    from dataclasses import dataclass

    import numpy as np

    from workbench.engine.base.options import option
    from workbench.engine.learners import LEARNERS
    from workbench.engine.learners.cost import Cost
    from workbench.engine.learners.text import TextLearner

    fits = []

    @LEARNERS.add
    @dataclass(frozen=True)
    class Dear(TextLearner):
        name, title, costly = "dear", "Dear learner", True
        effort: int = option(2, "How hard it tries.", label="Effort", low=1, high=4)

        def cost(self, jobs, progress):
            return Cost(120 * len(jobs), 1.5e9, ("It counts letters.",))

        def learn(self, dataset, progress):
            fits.append(len(dataset.y))
            counts = self._letters(dataset.X)
            return {
                "means": np.array([counts[dataset.y == k].mean(axis=0) for k in range(len(dataset.classes))])
            }

        def score(self, learnt, texts):
            return -((self._letters(texts)[:, None] - learnt["means"]) ** 2).sum(axis=2)

        def _letters(self, texts):
            return np.array([[text.count(chr(code)) for code in range(97, 123)] for text in texts], float)

    Dear.fits = fits
    yield Dear
    LEARNERS.remove("dear")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an encoder with random weights. A test that uses it skips without PyTorch."""
    import importlib.util

    from tests.tiny_encoder import write_encoder

    if not importlib.util.find_spec("torch"):
        pytest.skip("needs the transformers extra")
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def hold_open():
    """Opens a file as a program on Windows does. Others may then read it, but not replace it."""
    if os.name != "nt":
        pytest.skip(f"{OTHER_SYSTEM}: only on Windows does an open file stop others from replacing it")
    import win32file as api

    handles = []

    def hold(path, like):
        access, sharing = {
            "Excel": (api.GENERIC_READ | api.GENERIC_WRITE, api.FILE_SHARE_READ),
            "a reader": (api.GENERIC_READ, api.FILE_SHARE_READ | api.FILE_SHARE_WRITE),
        }[like]
        handles.append(api.CreateFile(str(path), access, sharing, None, api.OPEN_EXISTING, 0, None))
        return handles[-1]

    yield hold
    for handle in handles:
        handle.Close()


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


@pytest.fixture
def keys(monkeypatch):
    """A keyring in memory in place of the system's. Gives what it holds, by address."""
    keyring = pytest.importorskip("keyring")
    held = {}
    monkeypatch.setattr(keyring, "get_password", lambda _, address: held.get(address))
    monkeypatch.setattr(keyring, "set_password", lambda _, address, key: held.update({address: key}))
    monkeypatch.setattr(keyring, "delete_password", lambda _, address: held.pop(address))
    monkeypatch.delenv("WORKBENCH_API_KEY", raising=False)
    return held


@pytest.fixture
def chat(keys):
    """A language model's server on this computer, which records what it is sent."""
    from tests.chat_server import ChatServer
    from workbench.engine.asking.replies import forget_faults

    pytest.importorskip("openai")
    forget_faults()
    with ChatServer().running() as server:
        yield server
