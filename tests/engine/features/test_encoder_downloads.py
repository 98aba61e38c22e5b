"""Fetching an encoder from a hub of our own, on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings import model_files
from workbench.engine.features.embeddings.download import fetch_files
from workbench.engine.features.embeddings.revisions import EncoderRevision
from workbench.engine.features.embeddings.settings import read_settings

constants = pytest.importorskip("huggingface_hub.constants")

NAME, COMMIT = "somebody/encoder", "c" * 40
LAYERS = [("", "Transformer"), ("1_Pooling", "Pooling")]
FILES = {
    "onnx/model.onnx": "weights",
    "tokenizer.json": {},
    "modules.json": [{"path": path, "type": f"sentence_transformers.models.{kind}"} for path, kind in LAYERS],
    "1_Pooling/config.json": {"pooling_mode_cls_token": True},
    "tokenizer_config.json": {"model_max_length": 512},
    "config.json": {"max_position_embeddings": 514},
}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """`faults` gives a file, or "*" for all, a status and the hub's code for the error."""
    state = SimpleNamespace(files=dict(FILES), faults={}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.split("/", 5)[-1]
            state.asked.append(name)
            usual = (200, "") if name in state.files else (404, "EntryNotFound")
            status, code = state.faults.get(name, state.faults.get("*", usual))
            body = json.dumps(state.files[name]).encode() if status == 200 else b""
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    state.server = server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(model_files, "without_transformers", lambda: "needs PyTorch")
    # The client waits before it tries again.
    monkeypatch.setattr("time.sleep", lambda _: None)
    yield state
    server.shutdown()
    server.server_close()


def declared():
    settings = read_settings(fetch_files(NAME, Progress()).settings)
    return settings.pooling, settings.length


def refusal():
    with pytest.raises(WorkbenchError, match=NAME) as raised:
        fetch_files(NAME, Progress())
    return str(raised.value)


def test_a_model_gets_its_own_pooling_and_length_and_is_fetched_once(hub):
    assert declared() == (("cls",), 512)
    hub.asked.clear()
    assert declared() == (("cls",), 512) and not hub.asked


@pytest.mark.parametrize("file", FILES)
def test_a_passing_fault_on_any_file_leaves_no_mark(hub, file):
    hub.faults[file] = (503, "")
    assert "503" in refusal() and model_files.local_files(NAME) is None
    hub.faults.clear()
    assert declared() == (("cls",), 512)


def test_files_that_are_not_found_are_absent(hub):
    hub.files = {name: FILES[name] for name in ("onnx/model.onnx", "tokenizer.json")}
    assert declared() == (("mean",), 256)


@pytest.mark.parametrize("lost", [model_files.LENGTHS, (*model_files.LENGTHS, model_files.POOLING)])
def test_an_earlier_download_is_completed_and_a_model_trained_on_it_keeps_its_settings(hub, lost):
    files = fetch_files(NAME, Progress())
    for name in lost:
        (files.settings / name).unlink()
    then, trained_with = read_settings(files.settings), EncoderRevision.from_files(files)
    assert then.length == 256 and declared() == (("cls",), 512)
    kept = trained_with.files(NAME)
    assert read_settings(kept.settings, kept.unread) == then


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ((401, "GatedRepo"), "accept their terms"),
        ((403, "GatedRepo"), "accept their terms"),
        ((429, ""), "Wait five minutes"),
        ((500, ""), "Try again later"),
        ((403, ""), "access is denied"),
        ((401, "RepoNotFound"), "Check the name"),
        ((404, "RevisionNotFound"), "no revision"),
        ((404, "EntryNotFound"), "PyTorch"),
    ],
)
def test_each_fault_has_its_own_cure(hub, fault, words):
    hub.faults["*"] = fault
    message = refusal()
    assert words in message
    assert all(other == words or other not in message for other in ("PyTorch", "Check the name"))


def test_offline_mode_is_named_and_asks_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refusal() and not hub.asked


def test_a_hub_that_does_not_answer(hub):
    hub.server.shutdown()
    hub.server.server_close()
    assert "Check the connection" in refusal()
