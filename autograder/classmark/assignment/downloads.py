"""Data that is fetched and checked against its hash instead of being stored in the course."""

import hashlib
import os
import zipfile
from pathlib import Path

from classmark.assignment.config import Download
from classmark.errors import UserError


class Unavailable(UserError):
    """An assignment's data cannot be had. The other assignments can still be built."""


def download(assignment: str, source: Download) -> bytes:
    folder = os.environ.get("CLASSMARK_DATA")
    local = Path(folder, source.member) if folder else None
    content = local.read_bytes() if local and local.is_file() else _fetch(assignment, source)
    if hashlib.sha256(content).hexdigest() != source.member_sha256:
        raise UserError(
            f"{local or source.member} is not the file that {assignment} expects (its SHA-256 "
            f"differs). Take it, unchanged, from {source.url}."
        )
    return (f"{source.header}\n".encode() if source.header else b"") + content


def _fetch(assignment: str, source: Download) -> bytes:
    import pooch

    pooch.get_logger().setLevel("ERROR")
    try:
        path = pooch.retrieve(
            source.url,
            f"sha256:{source.sha256}",
            path=pooch.os_cache("classmark"),
            downloader=pooch.HTTPDownloader(timeout=10),
        )
    except (OSError, ValueError):  # no connection, or another hash
        raise Unavailable(
            f"{assignment} needs {source.member}: go online, or unzip {source.url} "
            "and name its folder in CLASSMARK_DATA."
        ) from None
    with zipfile.ZipFile(path) as archive:
        return archive.read(source.member)
