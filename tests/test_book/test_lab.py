"""A fresh clone is untrusted in JupyterLab, and its figures must show all the same."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest


@pytest.fixture
def chapter_url(browser, root, tmp_path):
    shutil.copy(root / "notebooks" / "04-titanic-depth-4.ipynb", tmp_path / "chapter.ipynb")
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
            yield f"{json.loads(found[0])['url']}lab/tree/chapter.ipynb?token={token}"
        finally:
            server.terminate()


def test_figures_and_maths_show_and_solutions_stay_folded(page, chapter_url):
    page.set_viewport_size({"width": 1280, "height": 12000})  # cells out of view are not drawn
    page.goto(chapter_url)
    page.get_by_text("follows Fare all the way down").last.wait_for(timeout=60_000)
    page.locator(".jp-OutputArea mjx-container").first.wait_for()
    figures = page.locator(".jp-OutputArea img")
    assert figures.evaluate_all("all => all.map(image => image.naturalWidth > 400)") == [True, True]
    assert page.locator(".jp-OutputArea .jp-mod-trusted").count() == 0
    assert page.locator(".jp-InputPlaceholder").count() == 4
    assert not page.get_by_text("727 right").is_visible()
