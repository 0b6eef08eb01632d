import errno
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from treebook import cli
from treebook.cli import main


def test_new_copies_the_book_and_nothing_else(tmp_path, root):
    target = tmp_path / "私の 本"
    assert main(["new", str(target)]) == 0
    names = {path.name for path in target.iterdir()}
    assert names == {"_config.yml", "_toc.yml", "book", "notebooks", "LICENSE"}
    chapter = "notebooks/01-gini.ipynb"
    assert (target / chapter).read_bytes() == (root / chapter).read_bytes()


@pytest.mark.parametrize("command", [["new"], ["build", "--out"]])
@pytest.mark.parametrize("target", [".", "index.html"])
def test_nothing_of_the_users_is_overwritten(tmp_path, capsys, command, target):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    assert main([*command, str(tmp_path / target)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_rebuilding(tmp_path, small_book, monkeypatch, capsys):
    book = small_book(tmp_path / "my book")
    site, toc = book / "_build" / "html", book / "_toc.yml"
    (book / "secret.md").write_text("# Not in the contents\n", encoding="utf-8")
    monkeypatch.chdir(book / "book")
    assert main(["build"]) == 0
    assert str((site / "index.html").resolve()) in capsys.readouterr().out
    assert not list(site.rglob("secret*"))

    # A page that leaves the book leaves the site, and a file that a person added stays.
    (site / "CNAME").write_text("mine", encoding="utf-8")
    toc.write_text("format: jb-book\nroot: secret\n", encoding="utf-8")
    assert main(["build"]) == 0
    assert not (site / "page.html").exists()
    assert (site / "CNAME").exists()

    # A warning fails the build and leaves the last good site.
    good = (site / "secret.html").read_bytes()
    (book / "secret.md").write_text("# Changed\n\n[broken](nowhere.md)\n", encoding="utf-8")
    assert main(["build"]) == 1
    assert "nowhere.md" in capsys.readouterr().err
    assert (site / "secret.html").read_bytes() == good


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full")])
def test_a_build_that_was_cut_short_can_be_run_again(tmp_path, monkeypatch, fault):
    def make_site(book, scratch, pdf):
        (site := scratch / "_build" / "html").mkdir(parents=True)
        (site / "index.html").write_text("whole", encoding="utf-8")

    def copy_a_part(site, out, **options):
        (out / "index.html").write_text("wh", encoding="utf-8")
        raise fault

    monkeypatch.setattr("treebook.site.build._run_jupyter_book", make_site)
    command = ["build", "--out", str(tmp_path / "site")]
    with monkeypatch.context() as patch:
        patch.setattr("shutil.copytree", copy_a_part)
        assert main(command) != 0
    assert main(command) == 0
    assert (tmp_path / "site" / "index.html").read_text(encoding="utf-8") == "whole"


def test_a_broken_table_of_contents_gets_no_traceback(tmp_path, small_book, monkeypatch, capsys):
    monkeypatch.chdir(small_book(tmp_path))
    (tmp_path / "_toc.yml").write_text("format: jb-book\n", encoding="utf-8")
    assert main(["build"]) == 1
    message = capsys.readouterr().err
    assert "Table of Contents" in message and "Traceback" not in message


def test_refresh_stores_outputs_and_is_repeatable(tmp_path):
    path = tmp_path / "a.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("print('年', 6 * 7)")]), path)
    assert main(["refresh", str(path)]) == 0
    assert nbformat.read(path, 4).cells[0].outputs[0].text == "年 42\n"
    path.chmod(0o640)
    first = path.read_bytes(), path.stat().st_mode
    assert main(["refresh", str(path)]) == 0
    assert (path.read_bytes(), path.stat().st_mode) == first


def test_refresh_keeps_an_edit_that_is_saved_while_it_runs(tmp_path, capsys):
    path = tmp_path / "a.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("open('a.ipynb', 'w').write('new')")]), path)
    assert main(["refresh", str(path)]) == 1
    assert "saved while it ran" in capsys.readouterr().err
    assert path.read_text(encoding="utf-8") == "new"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (nbformat.writes(new_notebook(cells=[new_code_cell("1 / 0")])), "ZeroDivisionError"),
        ('{"cells": [', "not a readable notebook"),
        ("[]", "not a readable notebook"),
    ],
    ids=["failing cell", "truncated", "other JSON"],
)
def test_a_failed_refresh_changes_nothing(tmp_path, capsys, content, message):
    path = tmp_path / "a.ipynb"
    path.write_text(content, encoding="utf-8")
    assert main(["refresh", str(path)]) == 1
    assert message in capsys.readouterr().err
    assert path.read_text(encoding="utf-8") == content


@pytest.mark.parametrize("wrapper", [None, RuntimeError, ValueError])
@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [(KeyboardInterrupt(), 130, "Interrupted"), (OSError(errno.ENOSPC, "x"), 1, "disk is full")],
)
def test_a_full_disk_or_ctrl_c_gets_one_sentence(monkeypatch, capsys, wrapper, fault, code, words):
    def fail(_):
        if wrapper:
            raise wrapper("a library's own error") from fault
        raise fault

    monkeypatch.setattr(cli, "copy_book", fail)
    assert main(["new", "book"]) == code
    message = capsys.readouterr().err
    assert words in message and message.count(".") == message.count("\n") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="There a process cannot be sent Ctrl-C alone.")
def test_ctrl_c_in_refresh_gets_one_sentence(tmp_path):
    code = "import os, signal, time\nos.kill(os.getppid(), signal.SIGINT)\ntime.sleep(60)"
    path = tmp_path / "a.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), path)
    before = path.read_bytes()
    command = [sys.executable, "-m", "treebook", "refresh", path]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, f"treebook: {cli.INTERRUPTED}\n")
    assert path.read_bytes() == before


@pytest.mark.parametrize("number", [errno.EACCES, errno.EROFS, None])
def test_an_unwritable_folder_is_named(tmp_path, monkeypatch, capsys, number):
    def refuse(path, *_):  # permissions would not stop root, or Windows
        if number is None:
            raise shutil.Error([("source", os.fspath(path), "[Errno 13] Permission denied")])
        raise OSError(number, os.strerror(number), os.fspath(path))

    monkeypatch.setattr(os, "mkdir", refuse)
    assert main(["new", str(tmp_path / "new" / "book")]) == 1
    assert capsys.readouterr().err.startswith(f"treebook: {tmp_path} cannot be written to, so ")


def test_a_bug_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr(cli, "copy_book", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        main(["new", "book"])
