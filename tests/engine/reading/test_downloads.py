"""Downloads, from a loopback server."""

import hashlib
import io
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.reading.downloads import CATALOGUE, Remote, fetch, is_cached
from workbench.engine.reading.read import read_corpus

TABLE = b"label,text\na,one text\nb,another text\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            if self.path == "/silent":
                server.released.wait(10)
                return
            content = server.files.get(self.path[1:])
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.released = {}, [], threading.Event()
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.released.set()
        server.shutdown()
        thread.join()


def offered(port, files, member=None):
    remotes = [
        Remote(name, f"http://127.0.0.1:{port}/{name}", f"sha256:{hashlib.sha256(content).hexdigest()}")
        for name, content in files.items()
    ]
    return replace(CATALOGUE[0], files=tuple(remotes), member=member)


def test_a_corpus_is_fetched_once_and_again_if_it_is_spoilt(server):
    server.files = {"train.csv": TABLE, "test.csv": TABLE}
    download, shares = offered(server.server_port, server.files), []
    assert not is_cached(download)
    paths = fetch(download, Progress(lambda message, share: shares.append(share)))
    assert read_corpus(paths).parts == ["train", "train", "test", "test"]
    assert (is_cached(download), fetch(download), len(server.requests)) == (True, paths, 2)
    assert 0.5 in shares
    (paths[0] / "test.csv").write_bytes(b"spoilt")
    assert (len(read_corpus(fetch(download))), len(server.requests)) == (4, 3)


def test_one_corpus_is_taken_from_an_archive_of_several(server):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("all/one.csv", TABLE)
        archive.writestr("all/two.csv", TABLE + b"c,a third\n")
    server.files = {"all.zip": content.getvalue()}
    assert len(read_corpus(fetch(offered(server.server_port, server.files, "two.csv")))) == 3


@pytest.mark.parametrize(("files", "message"), [({"a.csv": b"other"}, "checksum"), ({}, "404")])
def test_a_bad_answer_leaves_nothing_behind(server, tmp_path, files, message):
    server.files = files
    with pytest.raises(WorkbenchError, match=message):
        fetch(offered(server.server_port, {"a.csv": TABLE}))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_cancelling_does_not_wait_for_a_silent_server(server):
    progress = Progress(lambda message, share: server.requests and progress.cancel())
    download = offered(server.server_port, {"silent": TABLE})
    with pytest.raises(Cancelled):
        fetch(download, progress)
    assert not is_cached(download)


def test_offline_is_said_plainly():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(WorkbenchError, match="offline"):
            fetch(offered(closed.getsockname()[1], {"a.csv": TABLE}))


def test_the_catalogue_matches_its_sources(corpora):
    sources = (corpora / "SOURCES.md").read_text(encoding="utf-8")
    for download in CATALOGUE:
        for remote in download.files:
            assert remote.url.rpartition("/")[0] in sources
            local, digest = corpora / download.name / remote.name, remote.checksum.partition(":")[2]
            assert (
                digest == hashlib.sha256(local.read_bytes()).hexdigest()
                if local.exists()
                else digest in sources
            )
