"""The package that `assign` writes for students."""

import ast
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from email import message_from_bytes
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from treebook.classroom.demo import solved
from treebook.classroom.handing_out.variants import RECIPES
from treebook.classroom.masters import Master
from treebook.cli import main


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    (folder / "roster.csv").write_text("student_id\ns1\n", encoding="utf-8")
    paths = ["--roster", str(folder / "roster.csv"), "--out", str(folder / "out")]
    assert main(["assign", "01-by-hand", "--variant", "owls at the ferry", *paths]) == 0
    [found] = folder.glob("out/*.whl")
    return found


@pytest.fixture(scope="module")
def files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_it_holds_no_master_rubric_recipe_or_phrase(files):
    ours = {name.split("/")[1] for name in files if name.startswith("treebook/")}
    assert ours == {"__init__.py", "language.py", "checks", "locale"}
    assert not [name for name in files if name.endswith((".ipynb", ".pyc"))]
    everything = b"\n".join(files.values())
    assert not re.search(b"BEGIN SOLUTION|HIDDEN TESTS|Rubric|owls at the ferry", everything)


def test_it_asks_for_each_dependency_that_its_code_imports_and_none_of_the_sites(files, root):
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {Requirement(line).name for line in project["dependencies"]}
    [facts] = [message_from_bytes(text) for n, text in files.items() if n.endswith("/METADATA")]
    asked = {Requirement(line).name for line in facts.get_all("Requires-Dist")}
    modules = set()
    for name in (name for name in files if name.endswith(".py")):
        for node in ast.walk(ast.parse(files[name])):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.add(node.module.partition(".")[0])
    providers = packages_distributions()
    imported = {canonicalize_name(name) for module in modules for name in providers.get(module, [])}
    assert {"scikit-learn", "babel"} <= imported & declared <= asked
    assert not asked & {"jupyter-book", "jupyterlab", "nbgrader", "xgboost"}


def test_every_hand_out_runs_in_a_new_environment(wheel, tmp_path):
    """The libraries are lent to it, since a test has no network. The project itself is not."""
    venv.create(tmp_path / "new")
    places = dict.fromkeys(["base", "platbase"], tmp_path / "new")
    python = Path(sysconfig.get_path("scripts", "venv", places), "python")
    install = ["--python", python, "install", "--quiet", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    lent = Path(sysconfig.get_path("purelib", "venv", places), "lent.pth")
    lent.write_text(f"import sys; sys.path.append({sysconfig.get_path('purelib')!a})\n", "ascii")

    masters = [*(Master(name, "p") for name in RECIPES), Master("01-by-hand", "p", "ja")]
    lines = ["import importlib.util", "assert not importlib.util.find_spec('treebook.classroom')"]
    checks = 0
    for master in masters:
        cells = [cell for cell in solved(master, "s1").cells if cell.cell_type == "code"]
        lines += [cell.source for cell in cells]
        checks += sum(cell.metadata.nbgrader.grade for cell in cells if master.language == "en")
    (tmp_path / "all.py").write_text("\n".join(lines), encoding="utf-8")
    command = [python, "-I", "-X", "utf8", tmp_path / "all.py"]
    said = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert said.count("Passed") == checks and "正解です" in said
