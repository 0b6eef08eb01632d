"""The project, installed from a wheel and from a git URL, works away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]


def wheel(source):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", source.parent, source], check=True)
    return next(source.parent.glob("*.whl"))


def git_url(source):
    if shutil.which("git") is None:
        pytest.skip("Installing from a git URL needs git.")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        subprocess.run([*git, *command], cwd=source, check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_build_and_new(package, root, tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site-packages", tmp_path / "work"
    junk = shutil.ignore_patterns(".*", "venv", "_build", "__pycache__")
    shutil.copytree(root, source, ignore=junk)
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, package(source)], check=True)
    work.mkdir()

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=work, env=environment, text=True
        )

    assert "site-packages" in python("-m", "treebook", "build", "--out", "out").splitlines()[0]
    assert (work / "out" / "index.html").is_file()
    assert (work / "out" / "notebooks" / "05-discussion.html").is_file()

    python("-m", "treebook", "new", "copy")
    copied = [path.name for path in sorted(work.glob("copy/notebooks/*.ipynb"))]
    assert copied == [path.name for path in sorted(root.glob("notebooks/*.ipynb"))]

    script = "import helpers; print(len(helpers.load_titanic()[0]), helpers.__file__)"
    assert python("-c", script).startswith(f"891 {site}")
    assert (site / "helpers" / "data" / "README.md").is_file()
