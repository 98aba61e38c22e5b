"""Downloads, from a loopback server."""

import hashlib
import io
import os
import shutil
import socket
import ssl
import subprocess
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.reading.containers import downloads
from workbench.engine.reading.containers.downloads import CATALOGUE, Remote, fetch, is_cached
from workbench.engine.reading.read import read_corpus

TABLE = b"label,text\na,one text\nb,another text\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_DIR", str(tmp_path))
    for name in [name for name in os.environ if name.lower().endswith(("_proxy", "_ca_bundle"))]:
        monkeypatch.delenv(name)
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
            self.send_response(server.status if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"") + server.missing_bytes))
            self.end_headers()
            self.wfile.write(content or b"")

        def do_CONNECT(self):
            self.send_error(407)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.released = {}, [], threading.Event()
        server.status, server.missing_bytes = 404, 0
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.released.set()
        server.shutdown()
        thread.join()


def offered(port, files, member=None, scheme="http"):
    remotes = [
        Remote(name, f"{scheme}://127.0.0.1:{port}/{name}", f"sha256:{hashlib.sha256(content).hexdigest()}")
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


def refused(server, cause, scheme="http", name="a.csv"):
    download = offered(server.server_port, {name: TABLE}, scheme=scheme)
    with pytest.raises(WorkbenchError, match=cause) as caught:
        fetch(download)
    assert "offline" not in str(caught.value) and not is_cached(download)


@pytest.mark.parametrize(
    ("status", "cause"), [(403, "forbids"), (404, "has moved"), (407, "password"), (503, "again later")]
)
def test_an_error_status_is_named(server, status, cause):
    server.status = status
    refused(server, f"answered {status}.*{cause}")


def test_a_server_that_stalls_or_breaks_off_is_not_being_offline(server, monkeypatch):
    server.files, server.missing_bytes = {"a.csv": TABLE}, 100
    refused(server, "broke off")
    monkeypatch.setattr(downloads, "_WAIT_SECONDS", 0.2)
    refused(server, "sent nothing", name="silent")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_is_dead_misspelt_or_wants_a_password_is_named(server, monkeypatch, scheme):
    monkeypatch.delenv("no_proxy")
    server.status = 407
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for port in (closed.getsockname()[1], "port", server.server_port):
            monkeypatch.setenv(f"{scheme}_proxy", f"http://127.0.0.1:{port}")
            refused(server, "the proxy", scheme)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_certificate_is_named_and_its_cure_works(server, tmp_path, monkeypatch):
    refused(server, "no secure connection", "https")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.files = {"a.csv": TABLE}
    server.get_request = lambda: (context.wrap_socket(server.socket.accept()[0], server_side=True), ("", 0))
    refused(server, "certificate of 127.0.0.1 is not trusted.*REQUESTS_CA_BUNDLE", "https")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    refused(server, "absent.pem. Check REQUESTS_CA_BUNDLE", "https")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert fetch(offered(server.server_port, server.files, scheme="https"))[0].read_bytes() == TABLE


def test_a_full_disk_is_named(server):
    resource = pytest.importorskip("resource")
    server.files, limits = {"a.csv": TABLE}, resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(TABLE) // 2, limits[1]))
    try:
        refused(server, "Cannot keep .* Free some space")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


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
