"""Grading again: after an interruption, after a person's marks, and with late work."""

import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from nbgrader.api import Gradebook

from treebook.classroom.course import open_course

WRONG = "def importance(tree):\n    return [1, 0, 0, 0]"


def counted(room, id_, *code, **answers):
    """Hand in a notebook that adds a line to a file each time that it runs."""
    count = f"open({str(room.folder / id_)!r}, 'a').write('x')"
    room.hand_in(f"{id_}.ipynb", room.work(id_, count, *code, **answers))


def runs(room, *ids):
    return [len((room.folder / id_).read_text(encoding="utf-8")) for id_ in ids]


def give(room, id_, marks):
    with Gradebook(f"sqlite:///{room.out / 'course' / 'gradebook.db'}") as book:
        for grade in book.find_submission_notebook(room.name, room.name, id_).grades:
            if grade.name in marks or "all" in marks:
                grade.manual_score = marks.get(grade.name, 1)
                grade.needs_manual_grade = False
        book.db.commit()


def test_marks_survive_and_only_what_changed_is_run(room):
    room.enrol("a1", "a2", "a3")
    counted(room, "a1", importance=WRONG)
    counted(room, "a2", "import os\nos._exit(1)")
    assert room.grade() == 0
    assert [row["score"] for row in room.sheet()] == ["11", "", ""]

    give(room, "a1", {"reply": 2.5})
    give(room, "a2", {"all": 1})
    with (room.out / "grades.csv").open("a", encoding="utf-8") as file:
        file.write("my own remark")
    assert room.grade() == 0
    assert [(r["score"], r["to_mark"]) for r in room.sheet()] == [
        ("13.5", "0"),
        ("7", "0"),
        ("", "0"),
    ]
    assert runs(room, "a1", "a2") == [1, 1]
    assert "my own remark" in (room.out / "grades-edited-1.csv").read_text(encoding="utf-8")

    # One student is regraded, though another's file has changed too.
    counted(room, "a2")
    assert room.grade("--student", "A1") == 0
    assert runs(room, "a1", "a2") == [2, 1]
    assert (room.rows()["a1"]["score"], room.rows()["a1"]["note"]) == ("13.5", "")

    # Late work arrives alone.
    (room.folder / "in" / "a2.ipynb").unlink()
    counted(room, "a1", reply="Second thoughts.")
    assert room.grade() == 0
    first, second, _ = room.sheet()
    assert (first["score"], first["to_mark"]) == ("18.5", "1")
    assert "changed after it was marked" in first["note"]
    assert second["score"] == "7" and "earlier result" in second["note"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_running_and_resumes(room, name):
    room.enrol("a1", "a2")
    gate = room.folder / "gate"
    counted(room, "a1")
    counted(room, "a2", f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(1)")
    command = [sys.executable, "-m", "treebook", *room.arguments("--jobs", "1")]
    with subprocess.Popen(command, cwd=room.folder, stdout=subprocess.DEVNULL) as grader:
        wait_for((room.folder / "a2").exists)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(getattr(signal, name))
    assert len(family) >= 2
    wait_for(lambda: not any(map(is_alive, family)))
    gate.touch()
    assert room.grade() == 0
    assert [row["score"] for row in room.sheet()] == ["16", "16"]
    assert runs(room, "a1", "a2") == [1, 2]


def test_a_mark_typed_in_nbgrader_reaches_the_grades(room, page, tmp_path):
    room.enrol("a1")
    html = "from IPython.display import HTML\nHTML('<script>window.ran = 1</script>')"
    room.hand_in("a1.ipynb", room.work("a1", html, reply="<img src=x onerror='window.ran = 1'>"))
    assert room.grade() == 0
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "jupyter_lab_config.py").write_text(
        f"c.ServerApp.update(dict(port={port}, port_retries=0, allow_root=True))\n"
        "c.IdentityProvider.token = 'test'\nc.LabApp.open_browser = False\n",
        encoding="utf-8",
    )
    settings = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path)}
    marker = subprocess.Popen([sys.executable, "-m", "treebook", "mark", room.out], env=settings)

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(is_listening)
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        page.goto(f"http://127.0.0.1:{port}/?token=test", timeout=90_000)
        page.get_by_text("Submission #1", exact=True).click()
        page.wait_for_load_state("networkidle")
        for field, text in ("#reply", "3"), ("#reply-comment", "Say <why>."):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill(field, text)
                page.locator(field).blur()
        assert "Model answer" in page.inner_text("body")
        assert page.evaluate("window.ran") is None
    finally:
        for process in [*psutil.Process(marker.pid).children(recursive=True), marker]:
            process.kill()
        marker.wait()
    assert room.grade() == 0
    assert [room.rows()["a1"][key] for key in ("score", "written_score")] == ["19", "3"]
    assert "Say &lt;why&gt;." in room.feedback("a1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variant", "a slip"], "another --variant phrase"),
        (["--student", "a9"], "not in roster.csv"),
        (["--out", "in"], "holds no earlier grading"),
    ],
)
def test_a_wrong_command_grades_nothing(room, capsys, options, message):
    room.enrol("a1")
    room.hand_in("a1.ipynb", room.work("a1"))
    assert room.grade(*options) == 1
    assert message in capsys.readouterr().err
    assert not room.out.exists()


def test_a_folder_serves_one_assignment_and_one_run(room, capsys):
    room.enrol("a1")
    room.hand_in("a1.txt", "")
    with open_course(room.out, room.name, room.master.key("a1")):
        assert room.grade() == 1
    assert "Another `treebook grade`" in capsys.readouterr().err
    room.name = "03-report"
    assert room.grade() == 1
    assert "holds the grades for 01-by-hand" in capsys.readouterr().err
