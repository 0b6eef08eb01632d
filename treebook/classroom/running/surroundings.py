"""All that a student's code is given: the files that it may use, and its environment."""

import mimetypes
import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

import treebook

# Of /proc there is little, since any process's command line is there, and ours has the phrase.
SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share /nix/store
    /etc/debian_version /etc/fonts /etc/ld.so.cache /etc/localtime /etc/lsb-release /etc/os-release
    /dev/random /dev/urandom /dev/zero
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/fs/cgroup
"""
OF_PYTHON = "bin", "lib", "lib64", "share", "pyvenv.cfg"
# One thread for each notebook, and no `pip install` that would change the next one's libraries.
THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"
SETTINGS = dict.fromkeys([*THREADS, "PIP_NO_INDEX", "PIP_DRY_RUN", "PYTHONUTF8"], "1")
INHERITED = "LD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC"  # without which some Pythons do not start


def readable(private: Iterable[Path]) -> dict[str, list[str]]:
    """Python and the system's libraries, as rules for `confine.py`, less the `private` paths.

    A rule covers everything below its folder. So a folder with something private inside may only
    be listed, and its other contents get rules of their own.
    """
    prefixes = [sys.prefix, sys.base_prefix]
    libraries = [*site.getsitepackages(prefixes), site.getusersitepackages()]
    # An installed treebook holds the masters.
    projects = [Path(treebook.__file__).parent, *(Path(p, "treebook") for p in libraries)]
    hidden = {path.resolve() for path in [*private, *projects]}
    around = {folder for path in hidden for folder in path.parents}

    waiting = [Path(prefix, name) for prefix in prefixes for name in OF_PYTHON]
    waiting += map(Path, [*libraries, *SYSTEM.split(), *mimetypes.knownfiles])
    rules: dict[str, list[str]] = {"list": [], "read": []}
    seen = set(hidden)
    while waiting:
        path = Path(os.path.realpath(waiting.pop()))
        if path in seen or not os.access(path, os.R_OK):
            continue
        seen.add(path)
        rules["list" if path in around else "read"].append(str(path))
        waiting += path.iterdir() if path in around else []
    return rules


def environment(home: Path, packages: Path) -> dict[str, str]:
    """Nothing of the instructor's own is in it, since an error can quote it in the feedback."""
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(["HOME", "USERPROFILE"], str(home)),
        **dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(home / "tmp")),
        **dict.fromkeys(["USER", "USERNAME"], "student"),
        **SETTINGS,
        "JOBLIB_MULTIPROCESSING": "0",  # its processes would share memory outside the home
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]),
        "PYTHONPATH": str(packages),
        "PYTHONUSERBASE": site.getuserbase(),
    }
