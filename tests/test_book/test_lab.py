"""In JupyterLab a fresh clone's figures show though it is untrusted, and respond once run."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

FIGURES = {
    "impurity": 'treekit.explore_impurity([4, 1, 0], ["failed", "passed", "withdrew"])',
    "split": 'treekit.explore_split(X, y, ["died", "survived"])',
    "importance": "treekit.explore_importance(tree)",
    "depth": "treekit.explore_depth(X, y)",
    "waterfall": "treekit.explore_waterfall(contributions, six, log_odds=True)",
    "lines": 'treekit.explore_lines(dict(enumerate(steps)), "Lines", "rise")',
    "again": 'treekit.explore_impurity([1, 1], ["$a$", "<b>b</b>"])',
}
LINKS = {
    "chapter": ("01-gini.ipynb#Importance:-a-feature's-decreases,-added-up", "decreases, added up"),
    "page": ("page.md#The-last-part", "The last part"),
    "itself": ("links.ipynb#Far:-why?", "Far: why?"),
}
# Cells out of view have guessed heights, so a jump can show its heading and then slide past it.
COME_TO_REST = """async element => {
    for (let still = 0, last; still < 30; ) {
        await new Promise(requestAnimationFrame);
        const top = element.getBoundingClientRect().top;
        still = top === last ? still + 1 : 0;
        last = top;
    }
}"""
SETUP = """import helpers, treekit
from sklearn.tree import DecisionTreeClassifier
X, y = helpers.load_titanic()
tree = DecisionTreeClassifier(max_depth=4, random_state=0).fit(X, y)
from sklearn.model_selection import train_test_split
from xgboost import DMatrix, XGBClassifier
X_train, X_held, y_train, _ = train_test_split(X, y, test_size=0.3, random_state=0)
six = X_held.groupby(["Sex", "Pclass"]).head(1)
booster = XGBClassifier(n_jobs=1).fit(X_train, y_train).get_booster()
contributions = booster.predict(DMatrix(six), pred_contribs=True)
import pandas as pd
steps = [pd.DataFrame([[0, 0, 0], [100 - n**3 / 10, 100 - 20 * n, 100]]) for n in range(9)]"""


@pytest.fixture(scope="module")
def lab(browser, root, tmp_path_factory):
    """The address of a JupyterLab, with {} for the name of a notebook."""
    tmp_path = tmp_path_factory.mktemp("lab")
    cells = [new_code_cell(source) for source in (SETUP, *FIGURES.values())]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), tmp_path / "figures.ipynb")
    shutil.copy(root / "notebooks" / "04-titanic-depth-4.ipynb", tmp_path / "chapter.ipynb")
    shutil.copy(root / "notebooks" / "03-titanic-depth-2.ipynb", tmp_path / "partly.ipynb")
    shutil.copy(root / "notebooks" / "01-gini.ipynb", tmp_path)
    (tmp_path / "page.md").write_text("Filler.\n\n" * 60 + "## The last part", encoding="utf-8")
    links = " ".join(f"[to {name}]({address})" for name, (address, _) in LINKS.items())
    cells = [new_markdown_cell(text) for text in (links, *["Filler."] * 60, "## Far: why?")]
    nbformat.write(new_notebook(cells=cells, metadata=kernel), tmp_path / "links.ipynb")
    folders = {
        f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    token = secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            for _ in range(600):
                time.sleep(0.1)
                found = [file.read_bytes() for file in tmp_path.glob("RUNTIME/jpserver-*.json")]
                if any(found) or server.poll() is not None:
                    break
            assert any(found), "JupyterLab did not start."
            yield f"{json.loads(found[0])['url']}lab/tree/{{}}.ipynb?token={token}&reset"
        finally:
            server.terminate()


def run_all(page):
    page.get_by_text("| Idle").wait_for(timeout=60_000)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def test_figures_and_maths_show_and_solutions_stay_folded(page, lab):
    page.set_viewport_size({"width": 1280, "height": 12000})  # cells out of view are not drawn
    page.goto(lab.format("chapter"))
    page.get_by_text("follows Fare all the way down").last.wait_for(timeout=60_000)
    page.locator(".jp-OutputArea mjx-container").first.wait_for()
    figures = page.locator(".jp-OutputArea img")
    assert figures.evaluate_all("all => all.map(image => image.naturalWidth > 400)") == [True] * 3
    assert page.get_by_alt_text("one piece for each split").is_visible()  # a still
    assert "mount(" not in page.locator(".explorer").inner_text()
    assert page.locator(".jp-OutputArea .jp-mod-trusted").count() == 0
    folded = page.locator(".jp-Cell:has(.jp-InputPlaceholder)").all_inner_texts()
    assert [re.sub(r"\[\d+\]:|\s", "", text) for text in folded] == ["%solutionOutput"] * 4

    reason = page.get_by_text("It is 124.4 in both.")
    assert not reason.is_visible()
    page.get_by_text("It stayed the same.").click()
    assert reason.is_visible()


def save_and_reopen(page):
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        page.get_by_title("Save and create checkpoint").click()
    page.reload()


def test_a_solution_stays_hidden_however_much_was_run(page, lab):
    page.set_viewport_size({"width": 1280, "height": 14000})
    page.goto(lab.format("partly"))
    page.get_by_text("| Idle").wait_for(timeout=60_000)
    folds = page.locator(".jp-Notebook:visible .solution-output")
    expect(folds).to_have_count(4, timeout=60_000)
    folds.first.locator("summary").click()
    page.get_by_role("heading", name="Exercise 3").click()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Above Selected Cell").click()
    expect(page.locator(".jp-mod-trusted .solution-output")).to_have_count(2, timeout=120_000)
    page.get_by_text("| Idle").wait_for()
    assert folds.all_inner_texts() == ["Output"] * 4

    save_and_reopen(page)
    expect(folds).to_have_count(4, timeout=60_000)
    assert page.locator(".jp-OutputArea .jp-mod-trusted").count() == 0
    assert folds.all_inner_texts() == ["Output"] * 4
    folds.first.locator("summary").click()
    expect(folds.first.locator("mjx-container")).to_be_visible()


def test_figures_respond_when_run_and_when_reopened(page, lab, play):
    page.set_viewport_size({"width": 1280, "height": 4000})
    page.goto(lab.format("figures"))
    run_all(page)
    figures = page.locator(".jp-Notebook:visible .explorer")
    expect(figures.locator("figure")).to_have_count(len(FIGURES), timeout=120_000)
    for position, kind in enumerate(play):
        play[kind](figures.nth(position))
    assert figures.last.locator(".name").all_inner_texts() == ["$a$", "<b>b</b>"]
    assert figures.last.locator(".result").inner_text() == "0.500"

    save_and_reopen(page)
    expect(figures.locator("figure")).to_have_count(len(FIGURES), timeout=60_000)
    play["impurity"](figures.first)


@pytest.mark.parametrize("name", LINKS)
def test_a_link_lands_on_its_section(page, lab, name):
    page.goto(lab.format("links"))
    page.get_by_text("| Idle").wait_for(timeout=60_000)
    page.get_by_role("heading", name="Far: why?").wait_for(timeout=60_000)  # cells come one by one
    page.get_by_role("link", name=f"to {name}").click()
    heading = page.get_by_role("heading", name=LINKS[name][1])
    expect(heading).to_be_in_viewport(timeout=60_000)
    heading.evaluate(COME_TO_REST)
    expect(heading).to_be_in_viewport()
