"""Real corpora, fetched from their publishers when the user asks for one."""

import errno
import threading
from concurrent.futures import Future, wait
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.reading import limits
from workbench.engine.reading.containers.archives import gather
from workbench.engine.reading.containers.catalogue import CATALOGUE, Download, Remote
from workbench.engine.reading.session import Session
from workbench.engine.writing.atomic import replacing

__all__ = ["CATALOGUE", "Download", "Remote", "fetch", "is_cached"]

_WAIT_SECONDS = 15
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PROXY_CURE = "Check HTTPS_PROXY, or the system's proxy settings."
_MOST_BYTES = 200 * limits.MEGABYTE


def _folder(download: Download) -> Path:
    # Corpora from one archive share it.
    return (
        user_folder("cache")
        / "corpora"
        / (Path(download.files[0].name).stem if download.member else download.name)
    )


def is_cached(download: Download) -> bool:
    return all((_folder(download) / remote.name).is_file() for remote in download.files)


def fetch(download: Download, progress: Progress | None = None) -> list[Path]:
    """The paths to give `read_corpus`. The network is used only for what is not already in the cache."""
    progress, folder, count = progress or Progress(), _folder(download), len(download.files)
    paths = [
        _retrieve(remote, folder, download.title, progress.part(number / count, (number + 1) / count))
        for number, remote in enumerate(download.files)
    ]
    if download.member is None:
        return paths if count == 1 else [folder]
    for source in gather(paths[0], Session(progress=progress)):
        if source.path[-1] == download.member:
            with replacing(folder / download.member, revising=True) as draft:
                draft.write_bytes(source.content())
            return [folder / download.member]
    raise WorkbenchError(f"{paths[0].name} does not hold {download.member}. Choose another corpus.")


def _retrieve(remote: Remote, folder: Path, title: str, progress: Progress) -> Path:
    import pooch

    def save(url: str, draft: str, _: object) -> None:
        Path(draft).write_bytes(_received(url, title, progress))

    host = urlsplit(remote.url).hostname
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(remote.url, remote.checksum, remote.name, folder, downloader=save))
    except WorkbenchError:
        raise
    except OSError as error:
        cure = "Free some space" if error.errno in _NO_SPACE else "Check that folder"
        raise WorkbenchError(
            f"Cannot keep {title} in {folder}: {(error.strerror or str(error)).lower()}. "
            f"{cure}, or set WORKBENCH_CACHE_DIR to another."
        ) from error
    except ValueError as error:
        raise WorkbenchError(
            f"The file that {host} sent for {title} is not the expected one (it has the wrong checksum), "
            "so it was deleted. If this network has a sign-in page, sign in. Then try again."
        ) from error


def _received(url: str, title: str, progress: Progress) -> bytes:
    """A silent server blocks its reader, so that is another thread, and this one can be cancelled."""
    import requests

    chunks: list[bytes] = []
    expected, answered = 0, False
    outcome: Future[None] = Future()

    def receive() -> None:
        nonlocal expected, answered
        try:
            with requests.get(url, stream=True, timeout=_WAIT_SECONDS) as response:
                response.raise_for_status()
                length = response.headers.get("Content-Length", "")
                expected, answered, size = int(length) if length.isdecimal() else 0, True, 0
                for chunk in response.iter_content(2**16):
                    progress.check()
                    chunks.append(chunk)
                    if (size := size + len(chunk)) > _MOST_BYTES:
                        raise WorkbenchError(f"The download of {title} is far too large. Try again later.")
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    progress.update(f"Downloading {title}", 0.0)
    threading.Thread(target=receive, name="download", daemon=True).start()
    while not wait([outcome], 0.1).done:
        progress.update(
            f"Downloading {title}", min(sum(map(len, chunks)) / expected, 1.0) if expected else None
        )
    try:
        outcome.result()
    except OSError as error:
        cause = _cause(error, urlsplit(url).hostname or url, answered)
        raise WorkbenchError(f"Cannot download {title}: {cause}") from error
    return b"".join(chunks)


def _cause(error: OSError, host: str, answered: bool) -> str:
    """With its cure. Requests counts a proxy's and a certificate's faults as kinds of being offline."""
    from requests import exceptions

    if answered:
        return f"the connection to {host} broke off part of the way through. Try again."
    match error:
        case exceptions.HTTPError(response=response) if response is not None:
            return _status(response.status_code, host)
        case exceptions.ProxyError() | exceptions.InvalidURL() | exceptions.InvalidSchema():
            return f"the proxy does not answer, or refused. {_PROXY_CURE}"
        case exceptions.SSLError() if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return (
                f"the certificate of {host} is not trusted. Check this computer's date. If your network "
                "inspects traffic, set REQUESTS_CA_BUNDLE to the file of its certificate."
            )
        case exceptions.SSLError():
            return f"no secure connection to {host} could be made. Try another network."
        case exceptions.ReadTimeout():
            return f"{host} was reached, but sent nothing for {_WAIT_SECONDS:g} seconds. Try again later."
        case exceptions.ConnectionError():
            return f"{host} cannot be reached, so you may be offline. Check the connection and try again."
        case exceptions.RequestException():
            return f"{host} gave an answer that leads to no file. Try again later."
    # What is left is a fault on this computer, such as a missing file of certificates.
    return f"{error}. Check REQUESTS_CA_BUNDLE."


def _status(status: int, host: str) -> str:
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return f"the proxy answered {status}, and wants a name and password. {_PROXY_CURE}"
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return f"{host} answered {status}, so the file has moved. Get it from its publisher, and open it."
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"{host} answered {status}, so it or your network forbids this. Try another network."
    return f"{host} answered {status}. Try again later."
