"""A web server on this computer, and a package index on it, for tests that install things."""

import io
import os
import subprocess
import sys
import sysconfig
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from uv import find_uv_bin

from workbench.engine.workflows import installing


@pytest.fixture
def server():
    """Serves `files`, by path. A download of a path in `stalling` stops half way."""
    served = SimpleNamespace(files={}, asked=[], stalling=set())
    ending = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            served.asked.append(self.path)
            self.send_response(200 if self.path in served.files else 404)
            self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "application/zip")
            self.send_header("Content-Length", str(len(served.files.get(self.path, b""))))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            content = served.files.get(self.path, b"")
            if self.path in served.stalling:
                self.wfile.write(content[: len(content) // 2])
                ending.wait()
            else:
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        # A download that is cancelled breaks its connection.
        http.handle_error = lambda *_: None
        served.address = f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        yield served
        ending.set()
        http.shutdown()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, data)
    return content.getvalue()


def uv_offline(server, folder):
    """Variables with which uv reaches only `server`, and keeps its files in `folder`."""
    return {
        "UV_DEFAULT_INDEX": f"{server.address}/simple",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_NO_CONFIG": "1",
        "UV_HTTP_RETRIES": "0",
        "UV_CACHE_DIR": str(folder / "uv-cache"),
    }


@pytest.fixture
def index(server, tmp_path, monkeypatch):
    """A new venv, for which the extra "embeddings" is the library `apple`, which needs `pear`."""
    for name, value in uv_offline(server, tmp_path).items():
        monkeypatch.setenv(name, value)
    venv = tmp_path / "Zoë's venv"
    subprocess.run(
        [find_uv_bin(), "venv", "--quiet", "--no-project", "--python", sys.executable, venv], check=True
    )
    paths = sysconfig.get_paths("venv", {"base": venv, "platbase": venv})
    python = str(Path(paths["scripts"], "python.exe" if os.name == "nt" else "python"))
    lock = {"workbench": [{"optional-dependencies": {"embeddings": [{"name": "apple"}]}}]}
    monkeypatch.setattr(installing, "_lock", lambda: lock)
    monkeypatch.setattr(installing, "console_python", lambda: python)
    monkeypatch.syspath_prepend(paths["purelib"])

    def publish(name, version, needs="", *, locked=True):
        facts = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        facts += f"Requires-Dist: {needs}\n" if needs else ""
        record, file = f"{name}-{version}.dist-info", f"/{name}-{version}-py3-none-any.whl"
        # uv names only downloads of over a megabyte.
        files = {f"{name}.py": "#" * 2_000_000, f"{record}/METADATA": facts}
        files[f"{record}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        files[f"{record}/RECORD"] = "".join(f"{each},,\n" for each in [*files, f"{record}/RECORD"])
        server.files[file], server.files[f"{file}.metadata"] = zipped(files), facts.encode()
        link = f'<a href="{file}" data-core-metadata="true">{file[1:]}</a>'.encode()
        server.files[f"/simple/{name}/"] = server.files.get(f"/simple/{name}/", b"") + link
        if locked:
            wheels = [{"url": server.address + file, "size": len(server.files[file])}]
            dependencies = [{"name": "pear"}] if needs else []
            lock[name] = [{"name": name, "version": version, "wheels": wheels, "dependencies": dependencies}]

    def installed():
        return sorted(path.stem for path in Path(paths["purelib"]).glob("*.dist-info"))

    publish("apple", "1.0", "pear>=1")
    publish("pear", "1.0")
    publish("pear", "2.0", locked=False)
    return SimpleNamespace(publish=publish, installed=installed, python=python, server=server)
