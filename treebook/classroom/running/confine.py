"""Give up every right that a notebook does not need, and then become its kernel.

Run as `python confine.py FOLDER COMMAND...`, where FOLDER holds the rules. Linux enforces them, for
this process and all that it starts. The kernel's Python cannot import the classroom tools, so this
is a script that stands alone.
"""

import errno
import json
import os
import socket
import sys
from pathlib import Path

RULES, REFUSAL = "rules.json", "refusal.txt"


def _limit_calls() -> None:
    """Close the network, and other processes. Landlock does so only in the newest kernels."""
    from seccompy import Action, ArgCmp, CmpOp, Filter

    calls = Filter(default=Action.ALLOW)
    # The grader connects to the kernel, which therefore needs to reach nothing itself.
    # ZeroMQ looks for network interfaces as it starts, and aborts on "Permission denied".
    calls.errno("socket", errno.EOPNOTSUPP, args=[ArgCmp(0, CmpOp.NE, socket.AF_UNIX)])
    for name in "connect", "io_uring_setup", "truncate", "tkill", "pidfd_send_signal":
        calls.errno(name, errno.EACCES)
    for name in "kill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo":
        calls.errno(name, errno.EPERM, args=[ArgCmp(0, CmpOp.NE, os.getpid())])
    calls.load()


def _limit_files(rules: dict[str, list[str]]) -> None:
    from landlockpy import AccessFS, Ruleset, Scope

    devices = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
    on_a_file = AccessFS.EXECUTE | AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    rights = {
        "list": AccessFS.READ_DIR,
        "read": AccessFS.READ_DIR | AccessFS.READ_FILE | AccessFS.EXECUTE,
        "write": ~devices,
    }
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as ruleset:
        for kind, paths in rules.items():
            for path in map(Path, paths):
                access = rights[kind] if path.is_dir() else rights[kind] & on_a_file
                ruleset.allow_path(path, access)
        ruleset.restrict()


def main(folder: Path, command: list[str]) -> None:
    try:
        if sys.platform != "linux":
            raise OSError("it is not Linux")
        _limit_calls()
        _limit_files(json.loads((folder / RULES).read_bytes()))
    except Exception as error:
        (folder / REFUSAL).write_text(str(error), encoding="utf-8")
        raise
    os.execv(command[0], command)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
