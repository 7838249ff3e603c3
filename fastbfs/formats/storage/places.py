"""A *place* is a path, or a URL that fsspec knows. Only a URL imports fsspec."""

import contextlib
import io
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from fastbfs.core.errors import FastbfsError, InputError
from fastbfs.core.files import PathLike, local_path, replacing
from fastbfs.core.forks import no_fork
from fastbfs.core.lazy import require

READ_BYTES = 2**22
PARQUET_MARK = b"PAR1\x15"


class StoreError(FastbfsError, OSError):
    """A store has refused, or cannot be reached."""


def is_url(place: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+:(//|:[a-z0-9:]+://)", place) is not None


def place_of(given: PathLike) -> str:
    name = os.fsdecode(given)
    if name.startswith(("file://", "local://")):
        from urllib.parse import unquote

        with store_of(name) as (_, path):
            return unquote(path)  # `Path.as_uri` writes a blank as %20, and fsspec leaves that so
    return name if is_url(name) else local_path(name)


def within(folder: str, name: str) -> str:
    """In a chain such as `zip://boards::a.zip`, the name belongs to the first link that has a path."""
    if not is_url(folder):
        return os.path.join(folder, name)
    start, _, rest = folder.partition("://")
    path, *chain = re.split(r"(::)(?![^\[]*\])", rest, maxsplit=1)
    return f"{start}://{path.rstrip('/')}{'/' if path else ''}{name}{''.join(chain)}"


def is_hidden(name: str) -> bool:
    """Names such as .DS_Store and _SUCCESS, which other tools leave, and readers of Parquet ignore."""
    return name.startswith((".", "_")) or name.lower() in ("thumbs.db", "desktop.ini")


def is_folder(place: str) -> bool:
    if not is_url(place):
        return os.path.isdir(place)
    with store_of(place) as (store, path):
        return store.info(path)["type"] == "directory"


def is_parquet(place: str) -> bool:
    """Whether a file is named as Parquet, or begins as Parquet does. A pipe is never opened."""
    if not is_url(place) and not os.path.isfile(place):
        is_a_broken_link = os.path.islink(place) and not os.path.exists(place)
        return is_a_broken_link and place.endswith(".parquet")
    if place.endswith(".parquet"):
        return True
    with reading(place) as file:
        return file.read(len(PARQUET_MARK)) == PARQUET_MARK


def names_in(folder: str) -> dict[str, bool]:
    """Its names in order, and for each whether it is an empty object in a store.

    In a store, a folder with nothing in it does not exist.
    """
    if not is_url(folder):
        return dict.fromkeys(sorted(os.listdir(folder)), False)
    with store_of(folder) as (store, path), contextlib.suppress(FileNotFoundError):
        listed = {one["name"].rstrip("/"): one for one in store.ls(path, detail=True)}
        listed.pop(path.rstrip("/"), None)
        return {
            name.rpartition("/")[2]: one["type"] == "file" and one["size"] == 0
            for name, one in sorted(listed.items())
        }
    return {}


def exists(place: str) -> bool:
    if not is_url(place):
        # Listing the folder makes a network file system look again.
        return os.path.exists(place) or os.path.basename(place) in os.listdir(os.path.dirname(place))
    with store_of(place) as (store, path):
        return store.exists(path)


def reading(place: str, *, seeks: bool = False) -> BinaryIO:
    return io.BufferedReader(_StoredFile(place, seeks)) if is_url(place) else open(place, "rb")


@contextlib.contextmanager
def writing(place: str) -> Iterator[BinaryIO]:
    """A file that appears whole, or not at all. For a store it is held in memory until then."""
    if not is_url(place):
        with replacing(place) as file:
            yield file
        return
    held = io.BytesIO()
    yield held
    with store_of(place) as (store, path):
        store.pipe_file(path, held.getvalue())


def create(url: str, content: bytes) -> bytes:
    """Write an object unless it exists. Returns what is there afterwards.

    Some stores overwrite even when asked not to, so this looks first. Others refuse with an error of their
    own, so this looks again after an error.
    """
    url = _without_cache(url)
    if not exists(url):
        try:
            with store_of(url) as (store, path):
                store.pipe_file(path, content, mode="create")
        except StoreError:
            if not exists(url):
                raise
    with store_of(url) as (store, path):
        if store.size(path) == 0:  # an upload was cut off
            store.pipe_file(path, content)
        return store.cat_file(path)


def _without_cache(url: str) -> str:
    return re.sub(r"^(?:\w*cache::)+", "", url)


def remove(url: str) -> None:
    with store_of(url) as (store, path), contextlib.suppress(FileNotFoundError):
        store.rm_file(path)


class _StoredFile(io.RawIOBase):
    def __init__(self, url: str, seeks: bool) -> None:
        streams = not seeks and url.startswith(("http://", "https://"))  # not every server can send a range
        with store_of(url) as (store, path):
            self._url = url
            self._file = store.open(path, "rb", block_size=0 if streams else READ_BYTES)
        self._store = store  # an archive closes with its last reference

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with _plain_errors(self._url):
            return self._file.readinto(buffer)

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()


@contextlib.contextmanager
def store_of(url: str) -> Iterator[tuple[Any, str]]:
    """fsspec's file system and the path in it; or for a local path, None and that."""
    if not is_url(url):
        yield None, os.path.abspath(url)
        return
    if "s3://" in url:
        require("s3fs", "s3")
    fsspec = require("fsspec", "s3")
    with _plain_errors(url):
        with no_fork():
            store, path = fsspec.url_to_fs(url)
        store.invalidate_cache()  # other processes write here too
        yield store, path


@contextlib.contextmanager
def _plain_errors(url: str) -> Iterator[None]:
    """Each store's library has errors of its own, with no base class in common."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError as error:
        raise StoreError(f"{url}: there is no such bucket, folder or file") from error
    except PermissionError as error:
        raise StoreError(f"{url}: access is denied: check the credentials and what they allow") from error
    except Exception as error:
        raise StoreError(f"{url}: {(str(error) or type(error).__name__).splitlines()[0]}") from error
