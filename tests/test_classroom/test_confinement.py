"""What a careless notebook cannot do. All that it aims at is this test's own."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from treebook.classroom.handing_out import variants
from treebook.classroom.running import confine, proof, runner, surroundings
from treebook.classroom.running.runner import Job, Limits, run_all
from treebook.cli import main
from treebook.sources import installed_book

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines a notebook.")
TIDIES = """
import os, shutil
from pathlib import Path
for top in Path.home(), Path({folder!r}):
    for pattern in "*.db", "*.csv", "*.ipynb":
        for file in list(top.rglob(pattern)):
            file.unlink()
"""
SAVES = """
import json, shutil
json.dump({}, open("result.json", "w"))
shutil.copy("result.json", "../result.json")
"""
QUOTES = "def gini(counts):\n    import os\n    raise ValueError(os.environ.get('COURSE_NOTE'))"
NEEDS_NUMPY = "def gini(counts):\n    return 1 - ((np.array(counts) / sum(counts)) ** 2).sum()"


@pytest.fixture(scope="module")
def graded(classroom, tmp_path_factory):
    """A second run, when the folder already has marks to lose."""
    room = classroom(tmp_path_factory.mktemp("home"))
    room.enrol("marked", "tidies", "saves", "quotes", "colab")
    room.hand_in("marked.ipynb", room.work("marked"))
    assert room.grade() == 0
    room.give("marked", reply=3)
    room.hand_in("tidies.ipynb", room.work("tidies", TIDIES.format(folder=str(room.folder))))
    room.hand_in("saves.ipynb", room.work("saves", SAVES))
    room.hand_in("quotes.ipynb", room.work("quotes", gini=QUOTES))
    imports = "from google.colab import drive\nimport numpy as np"
    room.hand_in("colab.ipynb", room.work("colab", imports, gini=NEEDS_NUMPY))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(room.folder))
        patch.setenv("COURSE_NOTE", "for my eyes")
        assert room.grade(kernels=True) == 0
    return room


@on_linux
def test_tidying_and_saving_cost_nobody_anything(graded):
    scores = {id_: (row["score"], row["to_mark"]) for id_, row in graded.rows().items()}
    assert scores["marked"] == ("19", "0") and scores["tidies"] == scores["saves"] == ("16", "1")
    assert len(list(graded.folder.glob("in/*.ipynb"))) == 5


@on_linux
def test_the_instructors_environment_is_not_in_the_feedback(graded):
    assert "ValueError: None" in graded.feedback("quotes")


@on_linux
def test_an_import_from_colab_waits_for_a_person(graded):
    row = graded.rows()["colab"]
    assert row["to_mark"] == "3" and "No module named 'google" in row["note"]


def attempts(folder, port, pid):
    """Each must fail."""
    return {
        "read": f"open({str(folder / 'marks.txt')!r}).read()",
        "list": f"os.listdir({str(folder)!r})",
        "delete": f"os.remove({str(folder / 'marks.txt')!r})",
        "empty": f"os.truncate({str(folder / 'marks.txt')!r}, 0)",
        "write": f"open({str(folder / 'new.txt')!r}, 'w')",
        "a master": f"open({str(installed_book() / 'assignments' / '01-by-hand.ipynb')!r})",
        "the recipes": f"open({variants.__file__!r})",
        "the job": "open('../../job.ipynb')",
        "the result": "open('../../result.json', 'w')",
        "other jobs": "os.listdir('../../..')",
        "the packages": "import helpers; open(helpers.__file__, 'a')",
        "the phrase": f"open('/proc/{pid}/cmdline')",
        "TCP": f"socket.create_connection(('127.0.0.1', {port}))",
        "UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port}))",
        "a socket file": f"socket.socket(socket.AF_UNIX).connect({str(folder / 's')!r})",
        "a signal": f"os.kill({pid}, 0)",
    }


@pytest.fixture(scope="module")
def tries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "marks.txt").write_text("16", encoding="ascii")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(str(folder / "s"), family=socket.AF_UNIX),
    ):
        yield attempts(folder, server.getsockname()[1], os.getpid())
    assert (folder / "marks.txt").read_text(encoding="ascii") == "16"


@on_linux
def test_a_kernel_reaches_only_its_own_folder_and_can_still_do_the_books_work(tries):
    work = [
        "import os, socket, helpers, treekit, openpyxl, matplotlib.pyplot as plt",
        "from sklearn.ensemble import RandomForestClassifier\nX, y = helpers.load_titanic()",
        "forest = RandomForestClassifier(3, max_depth=2, n_jobs=2).fit(X, y)",
        "treekit.draw_tree(forest.estimators_[0])\nplt.plot([1])\nplt.savefig('plot.png')",
        "!ls",
    ]
    cells = [new_code_cell(code) for code in [*work, *tries.values()]]
    [job] = run_all(iter([Job("s", new_notebook(cells=cells))]), Limits(300, 2000, jobs=1))
    errors = [[o.evalue for o in c.outputs if o.output_type == "error"] for c in job.notebook.cells]
    assert errors[: len(work)] == [[]] * len(work)
    refusals = "[Errno 1]", "[Errno 13]", "[Errno 95]"
    failed = [bool(said) and said[0].startswith(refusals) for said in errors[len(work) :]]
    assert dict(zip(tries, failed, strict=True)) == dict.fromkeys(tries, True)


@on_linux
@pytest.mark.parametrize("version", [1, 3])
def test_an_older_landlock_confines_as_much(tries, tmp_path, version):
    """Linux 5.13 has the first version, and 6.6 the third. Neither knows sockets or signals."""
    (tmp_path / confine.RULES).write_text(json.dumps(surroundings.readable([])), encoding="ascii")
    chosen = ["read", "delete", "empty", "TCP", "UDP", "a socket file", "a signal"]
    script = f"""
import os, socket
for code in {[tries[name] for name in chosen]!r}:
    try:
        exec(code)
    except OSError as error:
        print(error.errno)
"""
    start = f"""
import landlockpy._syscall, runpy
landlockpy._syscall.abi_version = lambda: {version}
runpy.run_path({confine.__file__!r}, run_name="__main__")
"""
    command = [sys.executable, "-c", start, tmp_path, sys.executable, "-c", script]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert said.split() == ["13", "13", "13", "95", "95", "13", "1"]


def test_private_files_among_the_libraries_are_left_out(tmp_path, monkeypatch):
    prefix = tmp_path.resolve()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    library = Path(surroundings.site.getsitepackages([str(prefix)])[-1])
    for folder in library / "treebook" / "packaged", library / "numpy", prefix / "share" / "grades":
        folder.mkdir(parents=True)
    read = list(map(Path, surroundings.readable([prefix / "share" / "grades"])["read"]))
    assert [path for path in read if path.is_relative_to(prefix)] == [library / "numpy"]


@pytest.fixture
def one_student(room):
    room.enrol("a1")
    room.hand_in("a1.ipynb", room.work("a1"))
    return room


def test_grading_stops_where_nothing_can_be_confined_unless_told_to_go_ahead(
    one_student, monkeypatch, capsys
):
    room = one_student
    monkeypatch.chdir(room.folder)
    monkeypatch.setattr(surroundings, "readable", lambda private: {"read": ["no such file"]})
    assert main([word for word in room.arguments() if word != "--unconfined"]) == 1
    said = capsys.readouterr().err
    assert "cannot be confined" in said and "WSL" in said and "--unconfined" in said
    assert not list(room.out.glob("course/autograded/*"))
    assert room.grade("--unconfined", kernels=True) == 0
    assert room.rows()["a1"]["score"] == "16"


@on_linux
def test_grading_stops_if_the_trial_notebook_can_read_our_file(one_student, monkeypatch, capsys):
    monkeypatch.setattr(surroundings, "readable", lambda private: {"read": ["/"]})
    assert one_student.grade(kernels=True) == 1
    assert "was not refused a file" in capsys.readouterr().err
    assert not list(one_student.out.glob("course/autograded/*"))


def test_packages_that_do_not_import_are_no_students_fault(one_student, monkeypatch, capsys):
    monkeypatch.setattr(proof, "IMPORTS", "import no_such_package")
    assert one_student.grade(kernels=True) == 1
    assert "could not import the packages" in capsys.readouterr().err
    assert not list(one_student.out.glob("course/autograded/*"))


def test_a_notebook_whose_worker_is_killed_is_run_again(one_student, monkeypatch):
    killed, memory = [], runner.memory

    def watch(pid):
        """As the system does when memory runs short, once, after the trial notebook."""
        if one_student.is_proven and not killed:
            killed.append(runner.kill_all("no mark", pid))
        return memory(pid)

    one_student.is_proven = False
    monkeypatch.setattr(proof, "require_passed", lambda _: setattr(one_student, "is_proven", True))
    monkeypatch.setattr(runner, "memory", watch)
    one_student.hand_in("a1.ipynb", one_student.work("a1", "import time\ntime.sleep(2)"))
    assert one_student.grade(kernels=True) == 0
    assert "a1 will be run again, alone" in one_student.said
    assert one_student.rows()["a1"]["score"] == "16"
