"""One file from the model hub, resumed where it was left and checked against the catalogue."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

import httpx

from nagori.domain.i18n import N_
from nagori.domain.model import DIRECT
from nagori.providers.builtin.catalogue import RemoteFile
from nagori.providers.builtin.jobs import JobError

Count = Callable[[int], None]
"""Told how many of the file's bytes are done."""

_PAUSES = (0.5, 1.5)
"""Seconds before each new try. A try that brought new bytes starts the list again."""
_BUSY = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)


def hub_client(proxy: str) -> httpx.Client:
    """A client that goes through `proxy`, which is read as in `Source.proxy`."""
    try:
        return httpx.Client(
            # A transport of our own is what turns the system's proxy off.
            transport=httpx.HTTPTransport() if proxy == DIRECT else None,
            proxy=None if proxy in ("", DIRECT) else proxy,
            # Byte ranges count the bytes as sent, so they must not be compressed.
            headers={"Accept-Encoding": "identity"},
            follow_redirects=True,
            timeout=httpx.Timeout(60, connect=15),
        )
    except (ValueError, httpx.InvalidURL) as error:
        # The address is left out because it may hold a password.
        message = N_("{name} could not be downloaded because the proxy address is not valid.")
        raise JobError(message) from error


def size_on_disk(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def download(client: httpx.Client, url: str, file: RemoteFile, path: Path, count: Count) -> None:
    """Fill `path` up to the file's size."""
    failures = 0
    furthest = size_on_disk(path)
    while size_on_disk(path) < file.size:
        try:
            _append(client, url, file, path, count)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if size_on_disk(path) > furthest:
                failures, furthest = 0, size_on_disk(path)
            if failures == len(_PAUSES):
                message = N_(
                    "{name} could not be downloaded: {cause}. Check your connection or proxy and "
                    "try again; the download will continue where it stopped."
                )
                raise JobError(message, cause=str(error) or type(error).__name__) from error
            time.sleep(_PAUSES[failures])
            failures += 1


def verify(file: RemoteFile, path: Path, count: Count) -> None:
    """Delete `path` and fail unless it has the catalogue's checksum."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            digest.update(block)
            count(stream.tell())
    if digest.hexdigest() != file.sha256:
        path.unlink()
        raise JobError(
            N_("The download of {name} has the wrong checksum and was deleted. Please try again.")
        )


def _append(client: httpx.Client, url: str, file: RemoteFile, path: Path, count: Count) -> None:
    have = size_on_disk(path)
    with client.stream("GET", url, headers={"Range": f"bytes={have}-"} if have else {}) as response:
        _check_status(response)
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            have = 0
        # A sign-in page that answers for every address must not replace gigabytes of progress.
        if response.headers.get("Content-Length") not in (None, str(file.size - have)):
            raise _another_file()
        with path.open("ab" if have else "wb") as stream:
            for chunk in response.iter_bytes():
                have += len(chunk)
                if have > file.size:
                    raise _another_file()
                stream.write(chunk)
                count(have)
    if have < file.size:
        raise httpx.ReadError("the connection closed early")


def _check_status(response: httpx.Response) -> None:
    status = f"HTTP {response.status_code}"
    if response.is_client_error and response.status_code not in _BUSY:
        message = N_("The download of {name} was refused ({cause}).")
        raise JobError(message, refused=True, cause=status)
    if not response.is_success:
        raise httpx.HTTPError(status)


def _another_file() -> JobError:
    return JobError(N_("The server sent something else instead of {name}."), refused=True)
