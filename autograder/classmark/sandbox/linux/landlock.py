"""Landlock: the files that a process may open, enforced by the kernel for any user."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

from classmark.sandbox.linux import call

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # the same on every architecture
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 2, 4, 8, 1 << 14
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE


class Ruleset:
    """Raises OSError where the kernel has no Landlock."""

    def __init__(self, readable: Sequence[Path], hidden: Sequence[Path], scratch: Path) -> None:
        version = call("syscall", _CREATE, None, 0, 1)
        self._known = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
        tcp, signals_and_sockets = 3 * (version >= 4), 3 * (version >= 6)
        handled = struct.pack("QQQ", self._known, tcp, signals_and_sockets)
        self.descriptor = call("syscall", _CREATE, handled, len(handled), 0)
        self._hidden = {str(path) for path in hidden}
        self._above_hidden = {str(parent) for path in hidden for parent in path.parents}
        for path in readable:
            self._allow_reading(os.path.realpath(path))
        self._allow(os.devnull, _FILE_RIGHTS)
        self._allow(str(scratch), self._known)

    def _allow_reading(self, path: str) -> None:
        if path in self._hidden:
            return
        if path not in self._above_hidden:
            return self._allow(path, _READ_FILE | _READ_DIR)
        # Rules can only add rights, so everything beside a secret is allowed one by one.
        self._allow(path, _READ_DIR)
        for entry in os.scandir(path):
            if not entry.is_symlink():
                self._allow_reading(entry.path)

    def _allow(self, path: str, rights: int) -> None:
        rights &= self._known if os.path.isdir(path) else self._known & _FILE_RIGHTS
        descriptor = os.open(path, os.O_PATH)
        try:
            call(
                "syscall", _ADD_RULE, self.descriptor, 1, struct.pack("=Qi", rights, descriptor), 0
            )
        finally:
            os.close(descriptor)

    def enforce(self) -> None:
        call("syscall", _RESTRICT, self.descriptor, 0)
