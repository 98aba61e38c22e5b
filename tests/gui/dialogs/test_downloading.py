"""Getting a real corpus, from a loopback server."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workbench.engine.reading.containers import downloads

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("documents")]
TABLE = b"label,text\n" + b"a,one text\nb,another text\n" * 3 + b"\n" * 300_000


@pytest.fixture
def server(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(TABLE)))
            self.end_headers()
            self.wfile.write(TABLE[:200_000])
            server.flowing.wait(10)
            self.wfile.write(TABLE[200_000:])

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("WORKBENCH_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.flowing = 0, threading.Event()
        address, checksum = f"http://127.0.0.1:{server.server_port}/t.csv", hashlib.sha256(TABLE).hexdigest()
        remote = downloads.Remote("t.csv", address, f"sha256:{checksum}")
        entry = downloads.Download("t", "Tiny", "Six rows.", "Its makers", "For tests", "tiny", (remote,))
        monkeypatch.setattr(downloads, "CATALOGUE", (entry,))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.flowing.set()
        server.shutdown()


def test_a_download_shows_its_terms_and_progress_and_is_then_cached(window, user, qtbot, server):
    user.trigger("get-corpus")
    dialog = user.dialog()
    assert [text.text() for text in dialog.about[1:3]] == ["Credit: Its makers", "Terms: For tests"]
    assert server.requests == 0
    user.click(dialog.accept_button)
    qtbot.waitUntil(lambda: 0 < dialog.bar.value() < dialog.bar.maximum(), timeout=20_000)
    server.flowing.set()
    user.settle()
    assert window.state.corpus.class_counts == {"a": 3, "b": 3}
    user.trigger("get-corpus")
    assert user.dialog().accept_button.text() == "Open"
    user.click(user.dialog().accept_button)
    user.settle()
    assert server.requests == 1


def test_cancel_stops_a_download_and_keeps_nothing(window, user, qtbot, server):
    user.trigger("get-corpus")
    dialog = user.dialog()
    user.click(dialog.accept_button)
    qtbot.waitUntil(lambda: dialog.bar.value() > 0, timeout=20_000)
    dialog.reject()
    qtbot.waitUntil(lambda: all(thread.name != "workbench-job" for thread in threading.enumerate()))
    assert window.state.corpus is None and not downloads.is_cached(downloads.CATALOGUE[0])


def test_offline_it_says_so_and_offers_another_try(user, server):
    server.shutdown()
    server.server_close()
    user.trigger("get-corpus")
    dialog = user.dialog()
    user.click(dialog.accept_button)
    user.settle()
    assert "offline" in dialog.outcome.text() and dialog.accept_button.isEnabled()
    assert not dialog.bar.isVisible()
