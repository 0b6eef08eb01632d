"""The packages stay small and apart."""

import ast
import doctest
import subprocess
import sys
from pathlib import Path

import pytest

import helpers
import treekit
from helpers import _internal

ROOT = Path(__file__).parents[1]


def imports(package):
    """(file, name) for everything that a package imports, also inside a function."""
    for file in sorted((ROOT / package).rglob("*.py")):
        where = file.relative_to(ROOT).as_posix()
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{where} has a relative import."
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((where, prefix + alias.name) for alias in node.names)


def importers(package, *of):
    return {where for where, name in imports(package) if name.split(".")[0] in of}


def test_imports_run_from_treebook_to_treekit_to_helpers():
    assert importers("treekit", "treebook") == set()
    assert importers("helpers", "treebook", "treekit", "matplotlib", "IPython") == set()


@pytest.mark.parametrize("package", ["helpers", "treekit", "treebook", "benchmarks"])
def test_nothing_outside_the_reader_imports_its_parts(package):
    public = {f"treekit.tables.{name}" for name in treekit.tables.__all__}
    assert [
        (where, name)
        for where, name in imports(package)
        if name.startswith("treekit.tables.") and name not in public
        if not where.startswith("treekit/tables/")
    ] == []


@pytest.mark.parametrize("package", ["treekit", "treebook", "benchmarks"])
def test_what_is_private_in_helpers_has_one_door(package):
    door = {f"helpers._internal.{name}" for name in _internal.__all__}
    assert [
        (where, name)
        for where, name in imports(package)
        if name.startswith("helpers.") and "._" in name and name not in door
    ] == []


@pytest.mark.parametrize("name", helpers.__all__)
def test_each_public_calculation_has_an_example_that_runs(name):
    [example] = doctest.DocTestFinder().find(getattr(helpers, name), globs={})
    result = doctest.DocTestRunner().run(example)
    assert result.attempted > 0 and result.failed == 0


def test_helpers_never_warns_in_place_of_refusing():
    assert importers("helpers", "warnings") == set()


def test_calculating_loads_no_reader_display_or_boosting_library():
    heavy = [
        "treekit",
        "openpyxl",
        "charset_normalizer",
        "jinja2",
        "matplotlib",
        "IPython",
        "xgboost",
        "lightgbm",
    ]
    code = (
        "import sys, pandas, sklearn.ensemble; before = set(sys.modules); import helpers; "
        "helpers.load_titanic(); dir(helpers); "
        f"print(sorted(set({heavy}) & (set(sys.modules) - before)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
