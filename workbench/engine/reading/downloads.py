"""Real corpora, fetched from their publishers when the user asks for one."""

import threading
from concurrent.futures import Future, wait
from pathlib import Path
from urllib.parse import urlsplit

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.reading import limits
from workbench.engine.reading.catalogue import CATALOGUE, Download, Remote
from workbench.engine.reading.gathering import gather
from workbench.engine.reading.session import Session
from workbench.engine.writing.atomic import replacing

__all__ = ["CATALOGUE", "Download", "Remote", "fetch", "is_cached"]

_WAIT_SECONDS = 15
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
    import requests

    def save(url: str, draft: str, _: object) -> None:
        Path(draft).write_bytes(_received(url, title, progress))

    host = urlsplit(remote.url).hostname
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(remote.url, remote.checksum, remote.name, folder, downloader=save))
    except WorkbenchError:
        raise
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "an error")
        raise WorkbenchError(f"{host} answered {status} for {title}. Try again later.") from error
    except requests.RequestException as error:
        raise WorkbenchError(
            f"Cannot reach {host} for {title}: you seem to be offline. Check the connection and try again."
        ) from error
    except OSError as error:
        raise WorkbenchError(
            f"Cannot keep {title} in {folder}: {error.strerror}. Free some space."
        ) from error
    except ValueError as error:
        raise WorkbenchError(
            f"What {host} sent for {title} has the wrong checksum, so it was thrown away. Try again later."
        ) from error


def _received(url: str, title: str, progress: Progress) -> bytes:
    """A silent server blocks its reader, so that is another thread, and this one can be cancelled."""
    import requests

    chunks: list[bytes] = []
    expected = 0
    outcome: Future[None] = Future()

    def receive() -> None:
        nonlocal expected
        try:
            with requests.get(url, stream=True, timeout=_WAIT_SECONDS) as response:
                response.raise_for_status()
                expected, size = int(response.headers.get("Content-Length", 0)), 0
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
    outcome.result()
    return b"".join(chunks)
