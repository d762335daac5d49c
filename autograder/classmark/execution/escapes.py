"""What a notebook asks of a shell or the network, neither of which the sandbox has."""

import contextlib
import glob
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Packages are looked for before grading starts, and a missing one is flagged at its import.
_INSTALLS = re.compile(r"\s*(\S*python[\d.]*\s+-m\s+)?(uv\s+)?(pip3?|conda|mamba)\s[^;&]*$")
_PRINTS = r"\s*(ls|cat|head|tail|wc|pwd|echo|which|du|df|tree|file|date|grep|nvidia-smi)\b[^;&>|]*"
_ONLY_PRINTS = re.compile(rf"{_PRINTS}(\|{_PRINTS})*$")


def only_talks(command: str) -> bool:
    return bool(_INSTALLS.match(command) or _ONLY_PRINTS.match(command))


def emulate(command: str) -> bool:
    """Do a plain mkdir, cp, mv, rm, unzip or tar x. False for anything else."""
    if re.search(r"[;&|<>$`~]", command):
        return False
    try:
        program, *words = shlex.split(command, comments=True)
    except ValueError:
        return False
    target = "."
    for option in {"unzip": ["-d"], "tar": ["-C"]}.get(program, []):
        if option in words[:-1]:
            target = words.pop(words.index(option) + 1)
            words.remove(option)
    if program == "tar" and words:
        words[0] = "-" + words[0]
    flags = set("".join(word.lstrip("-") for word in words if word.startswith("-")))
    paths = [p for word in words if word[:1] != "-" for p in sorted(glob.glob(word)) or [word]]
    with contextlib.suppress(OSError):  # a command that fails does not end the cell
        if program == "mkdir" and flags <= set("p"):
            for path in paths:
                os.makedirs(path, exist_ok=True)
        elif program == "rm" and flags <= set("rf"):
            for path in filter(os.path.lexists, paths):
                shutil.rmtree(path) if "r" in flags and os.path.isdir(path) else os.unlink(path)
        elif program in ("cp", "mv") and flags <= set("rf") and len(paths) > 1:
            for path in paths[:-1]:
                _transfer(program, Path(path), Path(paths[-1]))
        elif program == "unzip" and flags <= set("oq") and len(paths) == 1:
            shutil.unpack_archive(paths[0], target, "zip")
        elif program == "tar" and set("xf") <= flags <= set("xfzjv") and len(paths) == 1:
            shutil.unpack_archive(paths[0], target, "tar")
        else:
            return False
    return True


def _transfer(program: str, source: Path, target: Path) -> None:
    target = target / source.name if target.is_dir() else target
    if program == "mv":
        shutil.move(source, target)
    elif source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copyfile(source, target)


def watch(namespace: dict[str, Any], report: Callable[[str], None]) -> None:
    """Report attempts to reach the network or start a program, which then fail by themselves."""

    def wrap(owner: Any, name: str, describe: Callable[..., str], from_libraries: bool) -> None:
        real = getattr(owner, name)

        def watched(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1)
            while caller.f_back and caller.f_globals.get("__name__") in ("subprocess", "os"):
                caller = caller.f_back
            if from_libraries or caller.f_globals is namespace:
                report(describe(*args, **kwargs))
            return real(*args, **kwargs)

        setattr(owner, name, watched)

    # Libraries start programs to learn about the machine, and manage without.
    wrap(os, "system", lambda command: f"the command `{command}`", False)
    wrap(subprocess.Popen, "_execute_child", lambda _, args, *r: f"the command `{args}`", False)
    wrap(socket, "getaddrinfo", lambda host, *a, **k: f"a connection to {host}", True)
