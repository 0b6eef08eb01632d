"""`treebook mark`, in a real browser."""

import os
import random
import socket
import subprocess
import sys
import time

import psutil
import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

HTML = "from IPython.display import HTML\nHTML('<script>window.ran = 1</script>')"
REPLY = "<img src=x onerror='window.ran = 1'> If a<b, then `left<right`."
REPLY += r" $\frac{1}{2}$ $\href{javascript:alert(1)}{x}$"


def wait_for_port(port):
    deadline = time.monotonic() + 120
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert time.monotonic() < deadline
        time.sleep(0.1)


def wait_for_marks(page):
    """The boxes are locked until they show what is saved. A busy browser is idle before that."""
    for box in "#reply", "#reply-comment":
        page.locator(f"{box}[autocomplete=off]:enabled").wait_for()


class Marker:
    """`treebook mark` on a class of two, which can be stopped and started on one port."""

    def __init__(self, room):
        self.room = room
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/"
        (room.folder / "jupyter_lab_config.py").write_text(
            f"c.ServerApp.update(dict(port={self.port}, port_retries=0, allow_root=True))\n"
            "c.IdentityProvider.token = 'test'\nc.LabApp.open_browser = False\n",
            encoding="utf-8",
        )

    def start(self):
        settings = os.environ | {"JUPYTER_CONFIG_DIR": str(self.room.folder)}
        command = [sys.executable, "-m", "treebook", "mark", self.room.out]
        self.process = subprocess.Popen(command, env=settings)
        wait_for_port(self.port)

    def stop(self):
        family = [*psutil.Process(self.process.pid).children(recursive=True), self.process]
        for process in family:
            process.kill()
        self.process.wait()

    def open(self, page):
        """The first submission. Returns whose it is."""
        # Routing requests would switch the browser's cache off, so block by address.
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.setBlockedURLs", {"urls": ["https://*"]})
        page.goto(f"{self.address}?token=test", timeout=90_000)
        page.get_by_text("Submission #1", exact=True).click()
        wait_for_marks(page)
        page.wait_for_load_state("networkidle")
        return page.text_content("a.name-shown").strip()

    def row(self, id_):
        assert self.room.grade() == 0
        return self.room.rows()[id_]


@pytest.fixture(scope="module")
def marker(classroom, tmp_path_factory):
    room = classroom(tmp_path_factory.mktemp("marking"))
    room.enrol("a1", "a2")
    for id_ in "a1", "a2":
        notebook = room.work(id_, HTML, reply=REPLY)
        notebook.cells.insert(-1, new_markdown_cell("A first thought."))
        room.hand_in(f"{id_}.ipynb", notebook)
    assert room.grade("--jobs", "1", kernels=True) == 0
    marker = Marker(room)
    marker.start()
    yield marker
    marker.stop()


def enter(page, box, text, state="Saved"):
    page.locator(box).clear()
    page.locator(box).press_sequentially(text)
    page.locator(box).blur()
    around = page.locator(".panel-heading, .panel-footer").filter(has=page.locator(box))
    expect(around.get_by_role("status")).to_contain_text(state)


def test_the_page_needs_no_network_and_runs_no_students_script(marker, page):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    marker.open(page)
    expect(page.locator(".nbgrader_cell mjx-container mjx-frac")).to_be_visible()
    text = page.inner_text("body")
    assert "Model answer" in text and "A first thought." in text
    assert "If a<b, then left<right." in text and "&lt;" not in text
    assert page.evaluate("window.ran") is None and not page.locator("[href^=javascript]").count()
    assert all(url.startswith(marker.address) for url in requests) and not errors


def test_a_mark_and_a_comment_outlast_back_and_a_reload(marker, page):
    id_ = marker.open(page)
    enter(page, "#reply", "3")
    dialogs = []
    page.on("dialog", dialogs.append)
    page.locator("#reply-comment").fill("Say <why>.")
    page.get_by_text("Next →").click()  # with the cursor still in the box
    expect(page.get_by_text("Submission 2 / 2")).to_be_visible()
    assert not dialogs
    page.go_back()
    expect(page.locator("#reply")).to_have_value("3")
    expect(page.locator("#reply-comment")).to_have_value("Say <why>.")
    page.wait_for_load_state("networkidle")
    page.locator("#reply-comment").press("End")
    page.keyboard.type(" Briefly.")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    page.reload()
    expect(page.locator("#reply-comment")).to_have_value("Say <why>. Briefly.")
    assert marker.row(id_)["score"] == "19"
    assert "Say &lt;why&gt;. Briefly." in marker.room.feedback(id_)


def test_a_mark_is_saved_as_it_is_meant_or_refused(marker, page):
    id_ = marker.open(page)
    enter(page, "#reply", "0,5")
    for typed in "7", "-1", "two", "1.2.3":
        enter(page, "#reply", typed, "Not saved. Give a number from 0 to 4.")
    assert marker.row(id_)["written_score"] == "0.5"
    enter(page, "#reply", "２．５")
    assert marker.row(id_)["written_score"] == "2.5"


def test_a_tab_shows_what_was_saved_elsewhere_when_it_is_taken_up_again(marker, page):
    marker.room.give(marker.open(page), reply=1.5, comment="From another tab.")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#reply")).to_have_value("1.5")
    expect(page.locator("#reply-comment")).to_have_value("From another tab.")


def test_only_resolve_confirms_a_comment_on_code_that_has_changed(marker, page):
    room, id_ = marker.room, marker.open(page)
    room.give(id_, reply=4)
    enter(page, "#gini-comment", "Too slow.")
    path = room.folder / "in" / f"{id_}.ipynb"
    path.write_bytes(path.read_bytes().replace(b"def gini(counts):", b"def gini(counts):  "))
    assert marker.row(id_)["to_mark"] == "1"
    with page.expect_navigation():  # the open tab has the earlier work
        page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("Read the answer and its comment again.")).to_be_visible()
    page.locator("#gini-check").press("Control+.")
    expect(page.get_by_text("Submission 2 / 2")).to_be_visible()
    assert marker.row(id_)["to_mark"] == "1"
    page.go_back()
    page.get_by_role("button", name="Resolve").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert [marker.row(id_)[column] for column in ("score", "to_mark")] == ["20", "0"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 1))))
def test_random_steps_leave_what_the_page_called_saved(marker, page, seed):
    # Leave without being asked, since a driven reload can hang at the dialog (tested below).
    page.add_init_script("BeforeUnloadEvent.prototype.preventDefault = () => {}")
    draw, id_ = random.Random(seed), marker.open(page)
    saved = {"#reply": "1", "#reply-comment": "Start."}
    for box, text in saved.items():
        enter(page, box, text)
    steps = ["mark", "comment", "refused", "unreached", "back", "reload"] * 2
    for number, step in enumerate(draw.sample(steps, len(steps))):
        if step == "mark":
            saved["#reply"] = draw.choice(["0", "0.5", "2.25", "4"])
            enter(page, "#reply", saved["#reply"].replace(".", draw.choice(".,")))
        elif step == "comment":
            saved["#reply-comment"] = f"Step {number}."
            enter(page, "#reply-comment", saved["#reply-comment"])
        elif step == "refused":
            enter(page, "#reply", draw.choice(["7", "4,5", "1e0"]), "Not saved. Give")
        elif step == "unreached":
            page.context.set_offline(True)
            enter(page, draw.choice(list(saved)), "3", "Not saved. Is")
            page.context.set_offline(False)
            page.reload()
        elif step == "back":
            page.get_by_text("Next →").click()
            expect(page.get_by_text("Submission 2 / 2")).to_be_visible()
            page.go_back()
        else:
            page.reload()
        if step in ("unreached", "back", "reload"):
            wait_for_marks(page)
            assert {box: page.input_value(box) for box in saved} == saved
    row = marker.row(id_)
    assert row["written_score"] == saved["#reply"]
    assert row["marker_comments"].endswith(saved["#reply-comment"])


def test_a_stopped_server_says_not_saved_and_the_text_can_be_saved_later(marker, page):
    id_ = marker.open(page)
    marker.stop()
    try:
        enter(page, "#reply", "2", "Not saved. Is")
        enter(page, "#reply-comment", "Typed late.", "Not saved. Is")
        with page.expect_event("dialog") as asked:
            page.evaluate("setTimeout(() => location.reload())")
        asked.value.dismiss()
    finally:
        marker.start()
    for box in "#reply", "#reply-comment":
        page.locator(box).focus()
        page.locator(box).blur()
    expect(page.get_by_text("Saved", exact=True)).to_have_count(2)
    row = marker.row(id_)
    assert row["written_score"] == "2" and "Typed late." in row["marker_comments"]


LEAVING = {
    "reload": lambda page: page.evaluate("setTimeout(() => location.reload())"),
    "back": lambda page: page.evaluate("setTimeout(() => history.back())"),
    "close": lambda page: page.context.new_cdp_session(page).send("Page.close"),
    "next": lambda page: page.evaluate("setTimeout(() => $('.next a')[0].click())"),
    "next by key": lambda page: page.keyboard.press("Control+."),
}


@pytest.mark.parametrize("way", LEAVING)
def test_leaving_with_the_cursor_in_an_edit_that_cannot_be_saved_asks_first(marker, page, way):
    id_ = marker.open(page)
    enter(page, "#reply", "1")
    page.context.set_offline(True)
    page.locator("#reply").press("End")
    page.keyboard.type(".75")
    with page.expect_event("dialog") as asked:
        LEAVING[way](page)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    expect(page.get_by_text("Not saved. Is")).to_be_visible()
    page.context.set_offline(False)
    page.locator("#reply").focus()
    page.locator("#reply").blur()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert marker.row(id_)["written_score"] == "1.75"
