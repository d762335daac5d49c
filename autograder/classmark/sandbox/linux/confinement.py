"""Chooses the strongest protections that this machine offers, and applies them."""

import contextlib
import os
import pwd
import resource
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from classmark.sandbox import linux
from classmark.sandbox.linux import landlock, namespaces, seccomp

MAX_FILE_MB = 64
_SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/zoneinfo /etc/ld.so.cache
/nix/store /dev/null /dev/urandom"""


class TooFewProtections(Exception):
    """The message says what this machine lacks."""


def _readable(hidden: Sequence[Path]) -> list[Path]:
    libraries = [os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    libraries += os.environ.get("LD_LIBRARY_PATH", "").split(":")
    named = [Path(p) for p in (*_SYSTEM.split(), *libraries, *sys.path) if os.path.isabs(p)]
    found = {path for p in named if p.exists() for path in (p, p.resolve())}
    return sorted(path for path in found if path.resolve() not in hidden)


def _others_can_read(path: Path) -> bool:
    mode = 0o005 if path.is_dir() else 0o004
    return bool(path.stat().st_mode & mode) and all(p.stat().st_mode & 0o001 for p in path.parents)


class Confinement:
    """Made in the fork server; `apply` is called in each child."""

    def __init__(self, secrets: Sequence[str]) -> None:
        copies = [Path(folder, "classmark", "shipped") for folder in sys.path]
        hidden = [path.resolve() for path in (*map(Path, secrets), *copies) if path.exists()]
        readable = _readable(hidden)
        self._memory = os.open("/proc/self/statm", os.O_RDONLY)
        self._filter: seccomp.Filter | None = None
        self._ruleset: landlock.Ruleset | None = None
        self._user: int | None = None
        with contextlib.suppress(OSError):
            self._filter = seccomp.Filter()
        self.private_view = namespaces.available(readable, hidden)
        if self.private_view:
            namespaces.enter(readable, hidden)
            self.home, readable, secret = namespaces.HOME, [Path("/")], []
        else:
            self.home, secret = Path(tempfile.mkdtemp(prefix="classmark-sandbox-")), hidden
            (self.home / "scratch").mkdir()
        with contextlib.suppress(OSError):
            self._ruleset = landlock.Ruleset([*readable, self.home], secret, self.home / "scratch")
        self._hidden = secret

    def settle(self) -> list[str]:
        """Call once the handouts are in place. Returns the protections that will be active."""
        if self.private_view:
            namespaces.make_read_only(Path("/"))
        if not (self._filter and (self.private_view or self._ruleset)):
            self._user = self._unprivileged_user()
        active = {
            "namespaces": self.private_view,
            "Landlock": self._ruleset,
            "seccomp": self._filter,
            "separate user": self._user,
            "resource limits": True,
        }
        return [name for name, present in active.items() if present]

    def _unprivileged_user(self) -> int:
        lack = "neither Landlock nor user namespaces" if self._filter else "no libseccomp"
        if os.geteuid() != 0:
            raise TooFewProtections(f"this machine offers {lack}")
        for path in self._hidden if not self._ruleset else ():
            if _others_can_read(path):
                fix = f"but every user can read {path} (chmod go-rwx would stop that)"
                raise TooFewProtections(
                    f"this machine offers {lack}. A separate user would do, {fix}"
                )
        if not _others_can_read(Path(os.__file__)):
            raise TooFewProtections(
                f"this machine offers {lack}, and only root can read this Python"
            )
        taken = set() if self.private_view else {entry.pw_uid for entry in pwd.getpwall()}
        user = 20_000 + os.getpid() % 40_000  # so that students graded side by side differ too
        while user in taken:
            user += 1
        for folder in (self.home, self.home / "scratch") if not self.private_view else ():
            os.chown(folder, 0, user)
            folder.chmod(0o750 if folder == self.home else 0o770)
        return user

    def apply(self, memory_mb: int) -> None:
        server = os.getppid()
        mapped = int(os.pread(self._memory, 100, 0).split()[0]) * resource.getpagesize()
        limits = {
            resource.RLIMIT_AS: mapped + (memory_mb << 20),
            resource.RLIMIT_FSIZE: MAX_FILE_MB << 20,
            resource.RLIMIT_NOFILE: 256,
            resource.RLIMIT_CORE: 0,
        }
        if self._user:
            limits[resource.RLIMIT_NPROC] = 64 if self._filter else 0
        for limit, value in limits.items():
            ceiling = resource.getrlimit(limit)[1]
            value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
            resource.setrlimit(limit, (value, value))
        if self._user:
            os.setgroups([])
            os.setresgid(self._user, self._user, self._user)
            os.setresuid(self._user, self._user, self._user)
        linux.drop_capabilities()
        linux.prctl(linux.PR_SET_DUMPABLE, 0)
        linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
        linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != server:
            os._exit(1)
        os.close(self._memory)
        if self._ruleset:
            self._ruleset.enforce()
            os.close(self._ruleset.descriptor)
        if self._filter:
            self._filter.enforce()
