"""Writes the digests by which `classmark upgrade` knows the files of a course with no record."""

import io
import subprocess
import tarfile
from pathlib import Path

from classmark.assignment import shipped
from classmark.files import write_whole

RELEASE = "fa60e00"  # 0.1.0
LAST_WITHOUT_RECORD = "64a357d"


def git(*args: str) -> bytes:
    return subprocess.check_output(
        ["git", "-c", "core.autocrlf=false", *args], cwd=Path(__file__).parents[1]
    )


def files_at(commit: str) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(git("archive", commit, *shipped.FOLDERS))) as archive:
        return {
            member.name: stream.read()
            for member in archive
            if not shipped.is_litter(member.name) and (stream := archive.extractfile(member))
        }


def versions() -> dict[str, list[shipped.Digests]]:
    later = git(
        "rev-list", "--reverse", f"{RELEASE}..{LAST_WITHOUT_RECORD}", "--", *shipped.FOLDERS
    )
    found: dict[str, list[shipped.Digests]] = {}
    for commit in [RELEASE, *later.decode().split()]:
        for name, digests in shipped.by_part(files_at(commit)).items():
            if digests not in found.setdefault(name, []):
                found[name].append(digests)
    return found


if __name__ == "__main__":
    write_whole(shipped.EARLIER, shipped.as_json(versions()))
