"""The project, installed from a wheel and from a git URL, works away from the checkout."""

import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from treebook.site.editions import translations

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


def install(package, root, folder):
    junk = shutil.ignore_patterns(".*", "venv", "_build", "__pycache__")
    source, site = shutil.copytree(root, folder / "source", ignore=junk), folder / "site-packages"
    command = [*PIP, "install", *OFFLINE, "--no-compile", "--target", site, package(source)]
    subprocess.run(command, check=True)
    return site


@pytest.fixture(scope="module")
def installed(root, tmp_path_factory):
    return install(wheel, root, tmp_path_factory.mktemp("wheel"))


def test_a_git_url_installs_the_wheels_files(installed, root, tmp_path):
    def files(site):
        found = (path for path in site.rglob("*.*") if path.is_file() and path.suffix != ".pyc")
        return {p.relative_to(site): p.read_bytes() for p in found if p.name != "direct_url.json"}

    expected = files(installed)
    assert len(expected) > 100 and files(install(git_url, root, tmp_path)) == expected


def test_build_and_new(installed, root, tmp_path):
    site, work = installed, tmp_path / "work"
    work.mkdir()

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=work, env=environment, text=True
        )

    assert "site-packages" in python("-m", "treebook", "build", "--out", "out").splitlines()[0]
    assert (work / "out" / "index.html").is_file()
    assert (work / "out" / "notebooks" / "05-discussion.html").is_file()
    assert 'lang="ja"' in (work / "out" / "ja" / "search.html").read_text(encoding="utf-8")
    assert (work / "out" / "ja" / "notebooks" / "05-discussion.html").is_file()
    with ZipFile(work / "out" / "book.zip") as download:
        assert "tree-importance-book/notebooks/helpers/data/titanic.csv" in download.namelist()

    python("-m", "treebook", "new", "copy")
    copied = [path.name for path in sorted(work.glob("copy/notebooks/*.ipynb"))]
    assert copied == [path.name for path in sorted(root.glob("notebooks/*.ipynb"))]
    assert translations(work / "copy") == ["ja"]

    script = "import helpers; print(len(helpers.load_titanic()[0]), helpers.__file__)"
    assert python("-c", script).startswith(f"891 {site}")
    assert (site / "helpers" / "data" / "README.md").is_file()


def test_the_students_package_leaves_out_the_masters_that_an_install_holds(installed, tmp_path):
    assert (installed / "treebook" / "packaged" / "assignments" / "01-by-hand.ipynb").is_file()
    (tmp_path / "roster.csv").write_text("student_id\ns1\n", encoding="utf-8")
    options = ["--roster", "roster.csv", "--variant", "a phrase", "--out", "out"]
    command = [sys.executable, "-m", "treebook", "assign", "01-by-hand", *options]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    with ZipFile(next(tmp_path.glob("out/*.whl"))) as package:
        names = package.namelist()
    assert "treebook/checks/by_hand.py" in names and "helpers/data/titanic.csv" in names
    assert not [name for name in names if "packaged" in name or "classroom" in name]
