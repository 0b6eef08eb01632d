import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from sklearn.tree import DecisionTreeClassifier

import helpers
from treebook.site.browser import find_browser

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def titanic():
    return helpers.load_titanic()


@pytest.fixture(scope="session")
def grow(titanic):
    """Fit a tree to the Titanic passengers, or to another table about them."""

    def fit(depth=None, X=titanic[0], seed=0, **options):
        model = DecisionTreeClassifier(max_depth=depth, random_state=seed, **options)
        return model.fit(X, titanic[1])

    return fit


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_browser()
    except FileNotFoundError:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("Browser tests need Chromium or Chrome: install one, or set CHROMIUM to its path.")


@pytest.fixture(scope="session")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture(scope="session")
def small_book():
    """Write a one-page book with the real book's settings."""

    def write(folder, text="# Hello\n"):
        root = Path(__file__).parents[1]
        for name in "_static", "_sphinx":
            shutil.copytree(root / "book" / name, folder / "book" / name)
        shutil.copy(root / "_config.yml", folder)
        (folder / "_toc.yml").write_text("format: jb-book\nroot: page\n", encoding="utf-8")
        (folder / "page.md").write_text(text, encoding="utf-8")
        return folder

    return write
