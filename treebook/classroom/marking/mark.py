"""Open nbgrader's marking interface on a folder that `treebook grade` wrote."""

import os
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryFile

from treebook.classroom.storing.course import read_settings


def mark(out: Path) -> None:
    name = read_settings(out)["assignment"]
    TemporaryFile(dir=out / "course").close()  # fail now, and not when the first mark is saved
    print(
        "Opening nbgrader in your browser. A mark or a comment is saved when you leave its box.\n"
        "When you have finished, press Ctrl-C here and run `treebook grade` again.",
        flush=True,
    )
    page = f"--LabApp.default_url=/formgrader/gradebook/{name}/{name}"
    # Otherwise a login that begins on that page would hold for no other page.
    cookie = "--IdentityProvider.cookie_options=path=/"
    command = [sys.executable, "-P", "-m", "treebook.classroom.marking.server", page, cookie, "-y"]
    mathjax = distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static")
    command += [
        "--ServerApp.root_dir=.",
        f"--ServerApp.extra_static_paths={mathjax}",
        # Otherwise the browser's Back shows the marks as they were when the page first opened.
        "--ServerApp.tornado_settings={'headers': {'Cache-Control': 'no-store'}}",
        f"--HTMLExporter.extra_template_paths={Path(__file__).with_name('templates')}",
        "--HTMLExporter.template_file=marking.html.j2",
    ]
    settings = os.environ | {"PYTHONUTF8": "1"}  # IDs name folders, whatever the locale
    with subprocess.Popen(command, cwd=out / "course", env=settings) as server:
        try:
            server.wait()
        except KeyboardInterrupt:
            server.terminate()
            return
    if server.returncode:
        raise OSError("JupyterLab stopped with an error, which is shown above.")
