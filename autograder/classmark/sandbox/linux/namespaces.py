"""A private view of the machine: no network, and no files but those that Python needs."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from classmark.sandbox.linux import call

HOME = Path("/sandbox")
SCRATCH_MB = 256

_NEWNS, _NEWIPC, _NEWUSER, _NEWNET = 0x20000, 0x8000000, 0x10000000, 0x40000000
_RDONLY, _REMOUNT, _BIND, _REC, _PRIVATE = 1, 32, 0x1000, 0x4000, 0x40000


def _mount(source: str, target: Path, flags: int = 0, options: str = "") -> None:
    kind = b"tmpfs" if source == "tmpfs" else None
    call("mount", os.fsencode(source), os.fsencode(target), kind, flags, options.encode())


def make_read_only(target: Path) -> None:
    # A user namespace may not drop nosuid, nodev or noexec from a mount that it inherited.
    kept = os.statvfs(target).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    _mount("", target, _REMOUNT | _BIND | _RDONLY | kept)


def available(readable: Sequence[Path], hidden: Sequence[Path]) -> bool:
    """Tried in a child, because some systems allow the first steps and refuse the rest."""
    if (child := os.fork()) == 0:
        try:
            enter(readable, hidden)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def enter(readable: Sequence[Path], hidden: Sequence[Path]) -> None:
    uid, gid = os.geteuid(), os.getegid()
    try:
        call("unshare", _NEWNS | _NEWIPC | _NEWNET)
    except PermissionError:
        call("unshare", _NEWUSER | _NEWNS | _NEWIPC | _NEWNET)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    _mount("", Path("/"), _REC | _PRIVATE)
    # Look at everything first: the new root covers the temporary folder, where Python may live.
    outermost = [p for p in readable if not any(q in p.parents for q in readable)]
    sources = [(path, path.resolve(), os.open(path, os.O_PATH)) for path in outermost]
    root = Path(tempfile.gettempdir())
    _mount("tmpfs", root, options="mode=755")
    for path, real, descriptor in sources:
        source, target = f"/proc/self/fd/{descriptor}", root / path.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.mkdir() if os.path.isdir(source) else target.touch()
        _mount(source, target, _BIND | _REC)
        make_read_only(target)
        os.close(descriptor)
        for secret in (target / p.relative_to(real) for p in hidden if real in p.parents):
            if secret.is_dir():
                _mount("tmpfs", secret, _RDONLY)
            elif secret.exists():
                _mount(os.devnull, secret, _BIND)
    scratch = root / HOME.name / "scratch"
    scratch.mkdir(parents=True)
    _mount("tmpfs", scratch, options=f"size={SCRATCH_MB}m,nr_inodes=10000")
    os.chroot(root)
    os.chdir("/")
