"""Open nbgrader's marking interface on a folder that `treebook grade` wrote."""

import os
import subprocess
import sys
from pathlib import Path

from treebook.classroom.course import read_settings


def mark(out: Path) -> None:
    name = read_settings(out)["assignment"]
    print(
        "Opening nbgrader in your browser. A mark or a comment is saved when you leave its box.\n"
        "When you have finished, press Ctrl-C here and run `treebook grade` again.",
        flush=True,
    )
    page = f"--LabApp.default_url=/formgrader/gradebook/{name}/{name}"
    # Otherwise a login that begins on that page would hold for no other page.
    cookie = "--IdentityProvider.cookie_options=path=/"
    command = [sys.executable, "-m", "jupyterlab", "--ServerApp.root_dir=.", page, cookie, "-y"]
    command += [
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
