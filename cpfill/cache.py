"""A disk cache for tables that take longer to build than most commands take to run.

The tables derive from other packages' word data and from the installed standard list. They are
stored in the user's cache directory, which is safe to delete.
"""

import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
lazy from tempfile import NamedTemporaryFile

lazy from platformdirs import user_cache_path

from cpfill.errors import InternalError

CacheTable = dict[str, str]


def get_package_file(package: str, name: str = "__init__.py") -> Path:
    """Return the path of file `name` in an installed `package`, without importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise InternalError(f"the package {package} is missing: install cpfill again")
    return Path(spec.origin).parent / name


def load_or_build_table(
    name: str, sources: Sequence[Path], build_table: Callable[[], CacheTable]
) -> CacheTable:
    """Return the cached table, or call `build_table` if it is missing, corrupt or outdated.

    It is outdated if a file in `sources` has changed, so `sources` must hold every file of code or
    data that the table depends on.
    """
    source_hash = zlib.crc32(b"".join(source.read_bytes() for source in sources))
    try:
        directory = user_cache_path("cpfill", appauthor=False)
    except RuntimeError:  # the user has no home directory
        return build_table()
    if not directory.is_absolute():  # the same, in older versions of platformdirs
        return build_table()
    # One file per installation: a rebuilt table replaces its predecessor, but no other version's.
    path = directory / f"{name}-{zlib.crc32(b''.join(map(bytes, sources))):08x}"
    key = f"{name}-{source_hash:08x}"
    if (payload := read_entry(path, key)) is not None:
        return dict(json.loads(payload))
    table = build_table()
    write_entry(path, key, json.dumps(table).encode())
    return table


def read_entry(path: Path, key: str) -> bytes | None:
    """Return the payload that was written under `key`; None if it is missing, stale or damaged."""
    try:
        header, _, payload = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return payload if header == _build_header(key, payload) else None


def write_entry(path: Path, key: str, payload: bytes) -> None:
    """Replace the file atomically, as other processes may be reading it. Ignore I/O errors."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete_on_close=False) as file:
            file.write(_build_header(key, payload) + b"\n" + payload)
            file.close()
            Path(file.name).replace(path)


def _build_header(key: str, payload: bytes) -> bytes:
    return f"{key} {len(payload)} {zlib.crc32(payload):08x}".encode()
