"""Confinement on Linux. This module has the system calls that Python 3.11 has no wrappers for."""

import ctypes
import os
import struct

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38


def call(function: str, *args: int | bytes | None) -> int:
    result: int = getattr(_libc, function)(
        *(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args)
    )
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, value: int, argument: bytes | int = 0) -> None:
    call("prctl", option, value, argument, 0, 0)


def drop_capabilities() -> None:
    call("capset", ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0)).raw, bytes(24))
