"""The `classmark` command. A subcommand's module is imported only when it is chosen."""

import os
import sys
from importlib import import_module

from classmark.cli.parser import parse
from classmark.errors import UserError
from classmark.sandbox import ONE_THREAD
from classmark.terminal import printable


def main(argv: list[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        # Names and options are UTF-8 in every locale. Python settles that only as it starts.
        command = [sys.executable, "-X", "utf8", "-P", "-m", "classmark", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})
    args = parse(argv)
    os.environ.update(ONE_THREAD)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        module = import_module(f"classmark.cli.{args.command}")
        return int(module.run(args))
    except UserError as error:
        print(printable(f"classmark: {error}"), file=sys.stderr)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(printable(f"classmark: {where}{error.strerror or error}"), file=sys.stderr)
    except KeyboardInterrupt:
        print("classmark: interrupted. Run the command again to carry on.", file=sys.stderr)
        return 130
    return 1
