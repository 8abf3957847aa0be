"""Read zip archives in memory, with a limit on the uncompressed size."""

import io
import zipfile
import zlib

from cpfill.errors import InputError
from cpfill.formats.source import MAX_FILE_BYTES


def unzip_members(data: bytes, source: str | None = None) -> dict[str, bytes]:
    """Return the members of zip archive `data` by name, up to `MAX_FILE_BYTES` in total."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise InputError(
                    f"the uncompressed archive exceeds {MAX_FILE_BYTES >> 20} MB", source
                )
            if any(
                member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                for member in members
            ):
                raise InputError(
                    "unsupported zip compression method: extract the archive first", source
                )
            # Bound each read by the declared size, which may be false.
            return {
                member.filename: archive.open(member).read(member.file_size + 1)
                for member in members
            }
    except InputError:
        raise
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError:
        raise InputError("the archive is damaged or password-protected", source) from None
