"""Rosters, hand-outs and keys."""

import io
import re
import subprocess
import sys

import nbformat
import openpyxl
import pytest

from treebook.classroom.handing_out.variants import RECIPES, values_for
from treebook.classroom.masters import Master, hand_out
from treebook.classroom.reading.roster import read_roster
from treebook.classroom.writing.sheets import as_csv, as_workbook
from treebook.cli import main

ROSTER = "student_id,name\r\n007,山田\r\n0100,NA\r\n"


@pytest.mark.parametrize(
    "content",
    [
        ROSTER.encode("utf-8"),
        ROSTER.encode("utf-8-sig"),
        ROSTER.encode("cp932"),
        ROSTER.replace(",", ";").encode("utf-8-sig"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        ("Class list,\r\n,\r\n" + ROSTER.replace("student_id", " Student_ID ") + ",\r\n").encode(),
        as_workbook([line.split(",") for line in ROSTER.split()]),
    ],
    ids=["UTF-8", "BOM", "CP932", "semicolons", "UTF-16", "title", "workbook"],
)
@pytest.mark.filterwarnings("ignore:.*encoding was taken")
def test_rosters_as_excel_saves_them(tmp_path, content):
    path = tmp_path / ("roster.xlsx" if content.startswith(b"PK") else "roster.csv")
    path.write_bytes(content)
    students = [(student.id, student.details) for student in read_roster(path).students]
    assert students == [("007", {"name": "山田"}), ("0100", {"name": "NA"})]


def test_a_guess_at_a_rosters_encoding_names_a_remedy_that_an_instructor_has(tmp_path):
    (tmp_path / "roster.csv").write_text(ROSTER, encoding="cp932")
    with pytest.warns(UserWarning, match="cp932.*山田'. If it is misread, save it as 'CSV UTF-8'"):
        read_roster(tmp_path / "roster.csv")


def assign(folder, *options, roster="student_id\ns001\ns002\n", name="01-by-hand"):
    (folder / "roster.csv").write_text(roster, encoding="utf-8")
    paths = ["--roster", str(folder / "roster.csv"), "--out", str(folder / "out")]
    return main(["assign", name, *paths, "--variant", "owls", *options])


@pytest.mark.parametrize(
    ("id_", "message"),
    [
        ("s001", "there twice"),
        ("S001", "there twice"),
        ("", "no student_id"),
        ("1.23E+11", "spreadsheet has shortened"),
        *(
            (id_, "cannot name a folder")
            for id_ in ["../x", "..", "/x", "a\\b", "C:x", "NUL", "=1"]
        ),
    ],
)
def test_a_bad_id_is_refused_before_anything_is_written(tmp_path, capsys, id_, message):
    assert assign(tmp_path, roster=f"student_id,name\ns001,one\n{id_},two\n") == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["roster.csv"]


def test_other_bad_input(tmp_path, capsys):
    assert assign(tmp_path, roster="id,name\n1,one\n") == 1
    assert "student_id" in capsys.readouterr().err
    assert assign(tmp_path, name="by-hand") == 1
    assert "Choose from 01-by-hand" in capsys.readouterr().err


def test_a_late_student_is_added_and_nothing_is_replaced(tmp_path, capsys):
    assert assign(tmp_path, roster="student_id\ns002\n") == 0
    first = (tmp_path / "out" / "s002" / "01-by-hand.ipynb").read_bytes()
    for options in ["--solutions"], ["--variant", "other"]:
        assert assign(tmp_path, *options) == 1
        assert "nothing was written" in capsys.readouterr().err
        assert not (tmp_path / "out" / "s001").exists()
    assert assign(tmp_path, "--solutions", name="03-report") == 1
    assert assign(tmp_path) == 0
    assert (tmp_path / "out" / "s002" / "01-by-hand.ipynb").read_bytes() == first
    nbformat.validate(nbformat.read(tmp_path / "out" / "s001" / "01-by-hand.ipynb", 4))


@pytest.mark.parametrize("name", RECIPES)
def test_a_hand_out_holds_no_secret(name):
    key = Master(name, "owls at the ferry").key("s001")
    copy = hand_out(key)
    text = "\n".join(cell.source for cell in copy.cells)
    secrets = []
    for cell in key.cells:
        if cell.cell_type == "code":
            secrets += re.findall(r"### BEGIN [^\n]*\n(.*?)### END", cell.source, re.DOTALL)
        elif cell.metadata.nbgrader.solution:
            secrets.append(cell.source)
    lines = {line.strip() for secret in secrets for line in secret.split("\n")}
    assert len(lines) > 30
    assert not lines & {line.strip() for line in text.split("\n")} - {"", ")", "|---|---|"}
    seed = str(values_for(name, "s001", "owls at the ferry")["seed"])
    assert not re.search(f"owls|personal|HIDDEN|Rubric|truth=|{seed}", nbformat.writes(copy))
    assert "owls" not in nbformat.writes(key)
    assert not any(cell.get("outputs") for cell in copy.cells)
    assert copy.metadata.treebook["format"] == 1


@pytest.mark.parametrize("name", RECIPES)
def test_headings_and_the_guide_state_the_points(name, root):
    cells = Master(name, "").key("s001").cells
    text = "\n".join(cell.source for cell in cells)
    marked = [cell.metadata.nbgrader for cell in cells if cell.metadata.nbgrader.grade]
    stated = re.findall(r"^#.*\((\d+) points?\)$", text, re.MULTILINE)
    assert list(map(int, stated)) == [facts.points for facts in marked]
    written = sum(facts.points for facts in marked if facts.solution)
    assert sum(facts.points for facts in marked) == 20
    guide = (root / "assignments" / "README.md").read_text(encoding="utf-8")
    assert f"| `{name}` | {20 - written} | {written} |" in guide


def test_students_need_nothing_from_the_extra():
    code = (
        "import sys, treebook.cli; from treebook.checks import at_work, break_it, by_hand, report; "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nbgrader", "filelock", "pptx", "sqlalchemy"} & set(loaded)
    own = {name for name in loaded if name.startswith("treebook.classroom.")}
    assert own == {"treebook.classroom.commands"}  # only the flags, for --help


def test_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    for name in list(sys.modules):  # as if no command had run yet, and nbgrader were not there
        if name.partition(".")[0] == "nbgrader":
            monkeypatch.setitem(sys.modules, name, None)
        elif name.startswith("treebook.classroom."):
            monkeypatch.delitem(sys.modules, name)
    assert assign(tmp_path) == 1
    assert 'make classroom, or pip install ".[classroom]"' in capsys.readouterr().err


def test_text_stays_text_in_the_sheets():
    row = ["007", "=1+1", "@x", "-", "山田, 'a'\nb", 7.5, None]
    assert as_csv([row]).decode() == "\ufeff007,'=1+1,'@x,'-,\"山田, 'a'\nb\",7.5,\r\n"
    cells = openpyxl.load_workbook(io.BytesIO(as_workbook([row]))).active[1]
    assert [cell.value for cell in cells][:6] == row[:6]
    assert cells[1].data_type == "s"


def test_the_workbook_shows_every_cell():
    rows = [["id", "名前", "note"], ["s001@example.org", "山田太郎", "word " * 40]]
    sheet = openpyxl.load_workbook(io.BytesIO(as_workbook(rows))).active
    widths = [sheet.column_dimensions[letter].width for letter in "ABC"]
    assert widths[0] > 16 and widths[1] > 8 and widths[2] == 60
    assert sheet["C2"].alignment.wrap_text


def test_a_plain_roster_that_resembles_a_worksheet_stays_plain(tmp_path):
    path = tmp_path / "roster.csv"
    path.write_text("student_id,group,left,Grade\na,Group 1,-,\nb,Group 1,-,\n", encoding="utf-8")
    roster = read_roster(path)
    assert [student.id for student in roster.students] == ["a", "b"] and roster.export is None


@pytest.mark.parametrize("options", [[], ["--variant", " "], ["--solutions"]])
def test_without_a_phrase_nothing_is_handed_out_and_one_is_suggested(room, capsys, options):
    room.enrol("a1")
    paths = ["--roster", str(room.folder / "roster.csv"), "--out", str(room.out)]
    suggested = set()
    for _ in range(2):
        assert main(["assign", room.name, *paths, *options]) == 1
        suggested |= set(re.findall(r'--variant "([a-z ]{27})"', capsys.readouterr().err))
    assert len(suggested) == 2 and not room.out.exists()


def test_the_keys_of_hand_outs_that_had_no_phrase_can_still_be_made(tmp_path):
    assert assign(tmp_path, "--solutions", "--variant", "") == 0
    key = nbformat.read(tmp_path / "out" / "s001" / "01-by-hand.ipynb", 4)
    assert key.metadata.treebook.numbers == Master("01-by-hand", "").stamp("s001").numbers
    assert not list(tmp_path.glob("out/*.whl"))


def test_the_guides_install_line_is_the_one_that_assign_prints(tmp_path, capsys, root):
    assert assign(tmp_path) == 0
    [line] = re.findall(r"%pip install \S+", capsys.readouterr().out)
    assert (tmp_path / "out" / line.split()[-1]).is_file()
    for name in "grading.md", "platforms.md":
        assert f"\n{line}\n" in (root / "assignments" / name).read_text(encoding="utf-8")
