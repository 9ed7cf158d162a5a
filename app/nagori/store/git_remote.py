"""A git remote: a folder, an https address or an ssh one. All of this blocks."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from dulwich.client import (
    GitClient,
    HTTPProxyUnauthorized,
    HTTPUnauthorized,
    LocalGitClient,
    StrangeHostname,
    default_urllib3_manager,
    get_transport_and_path,
)
from dulwich.errors import ChecksumMismatch, GitProtocolError, NotGitRepository
from dulwich.file import FileLocked
from dulwich.objects import ObjectID
from dulwich.pack import UnpackedObject
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.git import BRANCH, Repository

TIMEOUT_SECONDS = 60
SSH = "ssh -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=20"
"""Nobody is there to type a passphrase, or to vouch for a new host."""

Kind = Literal["folder", "https", "ssh"]

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SCP = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]+:(?!//|:).+")


class RemoteFault(NagoriError):
    """The remote could not be reached, or refused."""


class OvertakenError(RemoteFault):
    """Somebody else has pushed since the last fetch."""


def kind_of(address: str) -> Kind:
    """Refuses an address that holds a password, or that anyone on the way could read."""
    if "://" not in address:
        return "ssh" if _SCP.fullmatch(address) else "folder"
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.password or parts.query:
            raise NagoriError(_("Leave the token out of the address, and give it by itself."))
        if parts.scheme == "file":
            return "folder"
        is_web = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK)
        if parts.hostname and parts.port != 0 and (is_web or parts.scheme == "ssh"):
            return "https" if is_web else "ssh"
    raise NagoriError(_("A remote is a folder, an https:// address or an ssh address."))


def folder_at(address: str) -> Path:
    is_url = address.startswith("file://")
    return Path(url2pathname(urlsplit(address).path) if is_url else address).expanduser()


def host_of(address: str) -> str:
    """Without a user's name or the repository's. A folder is given whole."""
    if kind_of(address) == "folder":
        return address
    place = urlsplit(address).netloc if "://" in address else address.partition(":")[0]
    return place.rpartition("@")[2]


def make_bare(folder: Path) -> None:
    """Make a repository where there is nothing yet."""
    if folder.parent.is_dir() and not (folder.exists() and any(folder.iterdir())):
        Repo.init_bare(folder, mkdir=not folder.exists(), default_branch=BRANCH).close()


@dataclass
class Remote:
    address: str
    token: str = field(default="", repr=False)

    @contextmanager
    def _client(self, tick: Callable[[], None]) -> Iterator[tuple[GitClient, str]]:
        try:
            client, path = self._connect(tick)
            try:
                yield client, path
            finally:
                client.close()
        except HTTPUnauthorized:
            message = _("{remote} wants a token, or refused this one.")
            raise RemoteFault(message.format(remote=self.address)) from None
        except NotGitRepository:
            message = _("There is no git repository at {remote}.")
            raise RemoteFault(message.format(remote=self.address)) from None
        except (
            GitProtocolError,
            ChecksumMismatch,
            FileLocked,
            HTTPProxyUnauthorized,
            OSError,
            StrangeHostname,
        ) as error:
            raise self._refusal(str(error)) from None

    def _refusal(self, cause: str) -> RemoteFault:
        cause = " ".join((cause.replace(self.token, "••••") if self.token else cause).split())
        message = _("Could not sync with {remote}: {cause}")
        return RemoteFault(message.format(remote=self.address, cause=cause[:300]))

    def _connect(self, tick: Callable[[], None]) -> tuple[GitClient, str]:
        def active(_size: int, _direction: str) -> None:
            tick()

        kind = kind_of(self.address)
        if kind == "ssh":
            return get_transport_and_path(self.address, report_activity=active, ssh_command=SSH)
        if kind == "https":
            user = unquote(urlsplit(self.address).username or "") or "git"
            pool = default_urllib3_manager(None, base_url=self.address, timeout=TIMEOUT_SECONDS)
            return get_transport_and_path(
                self.address,
                username=user if self.token else None,
                password=self.token or None,
                pool_manager=pool,  # type: ignore[arg-type]
            )
        with Repo(folder := folder_at(self.address)) as repo:
            if not repo.bare:
                message = _("{remote} has files checked out. Choose a bare repository.")
                raise RemoteFault(message.format(remote=self.address))
        return LocalGitClient(), str(folder)

    def fetch(self, into: Repository, tick: Callable[[], None]) -> tuple[Ref, ObjectID | None]:
        """Its main branch, and where that ends. `tick` may raise to cancel."""

        def wanted(refs: Mapping[Ref, ObjectID], depth: int | None = None) -> list[ObjectID]:
            heads = (id for name, id in refs.items() if name.startswith(b"refs/heads/"))
            return [id for id in set(heads) if id not in into.repo]

        record(Sent(purpose="fetch", host=host_of(self.address)))
        with self._client(tick) as (client, path):
            result = client.fetch(path, into.repo, wanted, progress=lambda _text: tick())
        names = [result.symrefs.get(HEADREF), into.branch]
        branch = next((it for it in names if it and result.refs.get(it)), None)
        return branch or names[0] or into.branch, result.refs[branch] if branch else None

    def push(self, ours: Repository, branch: Ref, tip: ObjectID, tick: Callable[[], None]) -> None:
        """Only ever forward: a branch that `tip` does not hold whole is left as it is."""

        def forward(refs: dict[Ref, ObjectID]) -> dict[Ref, ObjectID]:
            if branch in refs and not ours.holds(tip, refs[branch]):
                raise OvertakenError(_("The remote changed meanwhile. Sync again."))
            return {branch: tip}

        sizes: list[int] = []

        def pack(*given: Any, **named: Any) -> tuple[int, Iterator[UnpackedObject]]:
            count, objects = ours.repo.generate_pack_data(*given, **named)
            return count, map(weighed, objects)

        def weighed(each: UnpackedObject) -> UnpackedObject:
            sizes.append(sum(map(len, each.decomp_chunks)))
            return each

        try:
            with self._client(tick) as (client, path):
                result = client.send_pack(path, forward, pack, lambda _text: tick())  # type: ignore[arg-type]
        finally:
            record(Sent(purpose="push", host=host_of(self.address), size=sum(sizes)))
        if cause := (result.ref_status or {}).get(branch):
            raise self._refusal(cause)
