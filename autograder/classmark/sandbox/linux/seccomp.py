"""The system calls that student code may make. The rest fail with "Operation not permitted".

There is no way here to open a socket, start a process, or signal or inspect another one.
"""

import ctypes
import errno
import os
import struct
import tempfile

from classmark.sandbox.linux import PR_SET_SECCOMP, prctl

_ALLOWED = """
read write readv writev pread64 pwrite64 lseek sendfile close close_range dup dup2 dup3 pipe pipe2
stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getdents getdents64 getcwd chdir fchdir umask flock fsync fdatasync ftruncate
mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat
mmap munmap mremap mprotect madvise msync brk mbind get_mempolicy membarrier
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
pause nanosleep clock_nanosleep alarm getitimer setitimer time times gettimeofday clock_gettime
clock_getres select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom shutdown getsockname getsockopt futex set_robust_list rseq sched_yield
sched_getaffinity getcpu getpid gettid getppid getuid geteuid getgid getegid getgroups getrlimit
getrusage sysinfo uname getrandom wait4 exit exit_group
"""
# shutil.copy needs these to succeed, and Landlock does not guard them, so they do nothing.
_IGNORED = "chmod fchmod fchmodat utimensat listxattr llistxattr"

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_LESS, _EQUAL, _MASKED = 2, 4, 7
_OWN_PID = 0x7A5C_3E1D  # replaced in each child
_CLONE_THREAD = 0x10000
_CONDITIONAL = [  # call, argument, comparison, and one or two values
    ("clone", 0, _MASKED, _CLONE_THREAD, _CLONE_THREAD),
    ("kill", 0, _EQUAL, _OWN_PID, 0),
    ("tgkill", 0, _EQUAL, _OWN_PID, 0),
    ("prlimit64", 0, _EQUAL, 0, 0),
    ("socketpair", 1, _MASKED, 0xF, 1),  # a stream cannot be pointed elsewhere; asyncio needs one
    ("fcntl", 1, _LESS, 8, 0),  # not F_SETOWN, which would send signals
    ("fcntl", 1, _EQUAL, 1030, 0),  # F_DUPFD_CLOEXEC
    *(
        ("ioctl", 1, _EQUAL, request, 0) for request in (0x5421, 0x5450, 0x5451)
    ),  # blocking, cloexec
    *(  # Landlock before Linux 6.2 lets a file that is open for reading be truncated.
        (name, argument, _MASKED, flag, value)
        for name, argument in (("open", 1), ("openat", 2))
        for flag, value in ((os.O_TRUNC, 0), (os.O_WRONLY, os.O_WRONLY), (os.O_RDWR, os.O_RDWR))
    ),
]


class Filter:
    """Compiled once by libseccomp. Raises OSError where that library or seccomp is missing."""

    def __init__(self) -> None:
        library = ctypes.CDLL("libseccomp.so.2")
        library.seccomp_init.restype = ctypes.c_void_p
        context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.EPERM))
        if not context or library.seccomp_api_get() < 2:
            raise OSError("this kernel has no seccomp filters")

        def rule(action: int, name: str, condition: bytes = b"") -> None:
            number = library.seccomp_syscall_resolve_name(name.encode())
            if number >= 0:  # this architecture has the call
                library.seccomp_rule_add_array(context, action, number, bool(condition), condition)

        for name in _ALLOWED.split():
            rule(_ALLOW, name)
        for name in _IGNORED.split():
            rule(_ERRNO, name)
        rule(_ERRNO | errno.ENOSYS, "clone3")  # its flags cannot be filtered; libc then uses clone
        for name, *condition in _CONDITIONAL:
            rule(_ALLOW, name, struct.pack("IIQQ", *condition))
        with tempfile.TemporaryFile() as exported:  # conda's Pythons have no os.memfd_create
            if library.seccomp_export_bpf(context, exported.fileno()) < 0:
                raise OSError("libseccomp could not compile the filter")
            exported.seek(0)
            self._program = exported.read()
        library.seccomp_release(context)

    def enforce(self) -> None:
        program = self._program.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        buffer = ctypes.create_string_buffer(program)
        prctl(PR_SET_SECCOMP, 2, struct.pack("HP", len(program) // 8, ctypes.addressof(buffer)))
