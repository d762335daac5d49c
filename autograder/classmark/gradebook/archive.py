"""The files of every attempt, each kept once however many students or downloads hold it."""

from collections.abc import Mapping
from hashlib import sha256

from classmark.errors import Refused
from classmark.gradebook.database import Database
from classmark.gradebook.facts import Received


def work_digest(files: Mapping[str, bytes] | Refused) -> str:
    """Format 1 made the same digest, which is how its results and attempts are recognised."""
    if isinstance(files, Refused):
        return sha256(f"refused: {files}".encode()).hexdigest()[:32]
    digest = sha256()
    for name, content in sorted(files.items()):
        digest.update(f"{name!a} {len(content)}\n".encode())
        digest.update(content)
    return digest.hexdigest()[:32]


def keep_files(database: Database, files: Mapping[str, bytes]) -> dict[str, str]:
    """Store those that are new, and return each one's digest by its name."""
    digests = {name: sha256(content).hexdigest()[:32] for name, content in files.items()}
    for name, digest in digests.items():
        if not database.value("SELECT 1 FROM files WHERE digest = ?", digest):
            with database.writing():
                database.run("INSERT OR IGNORE INTO files VALUES (?, ?)", digest, files[name])
    return digests


def kept_files(database: Database, received: Received) -> dict[str, bytes]:
    """Raises Refused for an attempt whose files could not be read when it came in."""
    if received.refusal:
        raise Refused(received.refusal)
    with database.reading():
        return {
            name: database.value("SELECT content FROM files WHERE digest = ?", digest)
            for name, digest in received.files.items()
        }
