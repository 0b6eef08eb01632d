"""`treebook mark`, in a real browser."""

import os
import socket
import subprocess
import sys
import time

import psutil
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

HTML = "from IPython.display import HTML\nHTML('<script>window.ran = 1</script>')"
REPLY = "<img src=x onerror='window.ran = 1'> If a<b, then `left<right`."


def wait_for_port(port):
    deadline = time.monotonic() + 120
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_mark_typed_in_nbgrader_reaches_the_grades(room, page, tmp_path):
    room.enrol("a1")
    notebook = room.work("a1", HTML, reply=REPLY)
    notebook.cells.insert(-1, new_markdown_cell("A first thought."))
    room.hand_in("a1.ipynb", notebook)
    assert room.grade(kernels=True) == 0
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "jupyter_lab_config.py").write_text(
        f"c.ServerApp.update(dict(port={port}, port_retries=0, allow_root=True))\n"
        "c.IdentityProvider.token = 'test'\nc.LabApp.open_browser = False\n",
        encoding="utf-8",
    )
    settings = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path)}
    marker = subprocess.Popen([sys.executable, "-m", "treebook", "mark", room.out], env=settings)
    try:
        wait_for_port(port)
        # Routing requests would hold back those that outlast their page, so block by address.
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.setBlockedURLs", {"urls": ["https://*"]})
        page.goto(f"http://127.0.0.1:{port}/?token=test", timeout=90_000)
        page.get_by_text("Submission #1", exact=True).click()
        page.wait_for_load_state("networkidle")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill("#reply", "3")
            page.locator("#reply").blur()
        page.locator("#reply-comment").press_sequentially("Say <why>.")
        page.reload()  # with the cursor still in the box
        expect(page.locator("#reply-comment")).to_have_value("Say <why>.", timeout=30_000)
        text = page.inner_text("body")
        assert "Model answer" in text and "A first thought." in text
        assert "If a<b, then left<right." in text and "&lt;" not in text
        assert page.evaluate("window.ran") is None
    finally:
        for process in [*psutil.Process(marker.pid).children(recursive=True), marker]:
            process.kill()
        marker.wait()
    assert room.grade() == 0
    assert [room.rows()["a1"][key] for key in ("score", "written_score")] == ["19", "3"]
    assert "Say &lt;why&gt;." in room.feedback("a1")
