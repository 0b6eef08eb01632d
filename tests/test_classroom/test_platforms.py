"""The round trip through Moodle and Canvas.

The files, and the readers that stand for each system's import, follow the source code that
`assignments/platforms.md` names. No live site made or read them.
"""

import csv
import io
import re
import zipfile

import nbformat
import pytest

from treebook.classroom.matching.choice import match
from treebook.classroom.reading.roster import read_roster
from treebook.classroom.reading.uploads import open_uploads
from treebook.cli import main

A1, DATE = "a1@example.org", "Monday, 5 October 2026, 9:30 AM"
WORKSHEET = f"""\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 71","Jo Müller",a1@example.org,Submitted,,20.00,Yes,"{DATE}",-,
"Participant 72","Jo Müller",b2@example.org,Submitted,5.00,20.00,Yes,"{DATE}","{DATE}",Kept
"Participant 73","Student_Three",c3@example.org,Submitted,,20.00,Yes,"{DATE}",-,
"Participant 74","Student Four",d4@example.org,"No submission",9.00,20.00,Yes,-,"{DATE}",
"""
GERMAN = """\
ID,Vollständiger Name,ID-Nummer,E-Mail-Adresse,Status,Bewertung,Bestwertung,\
Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback
Teilnehmer/in71,Jo Müller,007,a1@example.org,Abgegeben,"7,50","20,00",Ja,\
"Montag, 5. Oktober 2026, 09:30",-,
"""
ANONYMOUS = """\
Identifier,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 71,Submitted,,20.00,-,-
"""
GRADEBOOK = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (300),01-by-hand (301),Current Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,10.00,20.00,(read only)
"Müller, Jo",71,,a1,Trees,,8.00,,80.00
"Müller, Jo",72,007,b2,Trees,,EX,5.00,25.00
"Three, Student",73,,c3,Trees,,N/A,,
"Four, Student",74,,d4,Trees,,1.00,9.00,33.00
"Student, Test",70,,{"5e" * 20},Trees,,,,
"""
SPLIT_NAMES = """\
LastName;FirstName;ID;SIS Login ID;Integration ID;Section;Importance by hand (301);Quiz (2)
    Points Possible;;;;;;20,00;1,00
Müller;Jo;71;a1;;Trees;7,50;
"""
NAMES = {
    "moodle": [
        "Jo Müller_71_assignsubmission_file/work.ipynb",
        "Jo Müller_72_assignsubmission_file_/work.ipynb",
        "Student Three_73_assignsubmission_file_a1.ipynb",
    ],
    "canvas": [
        "müllerjo_71_901_work.ipynb",
        "müllerjo_LATE_72_902_work-1.ipynb",
        "threestudent_73_903_a1.ipynb",
    ],
}
ROSTERS = {"moodle": WORKSHEET, "canvas": GRADEBOOK}


def export(room, text):
    (room.folder / "roster.csv").write_text(text, encoding="utf-8-sig")
    return room.folder / "roster.csv"


def table(path):
    header, *rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    assert all(len(row) == len(header) for row in rows)
    return header, [dict(zip(header, row, strict=True)) for row in rows]


def moodle_imports(path):
    header, rows = table(path)
    assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
    assert "Feedback comments" not in header  # it would replace those in Moodle
    dates = {r["Identifier"]: r for r in csv.DictReader(io.StringIO(WORKSHEET))}
    for row in rows:
        assert row["Last modified (grade)"] == dates[row["Identifier"]]["Last modified (grade)"]
    return {row["Identifier"][len("Participant ") :]: row["Grade"] for row in rows}


def canvas_imports(path, column="01-by-hand (301)"):
    header, rows = table(path)
    assert header == ["Student", "ID", "Section", column]  # any other would be set or created
    assert all(row[column] for row in rows)  # a blank would clear a grade
    return {row["ID"]: row[column] for row in rows}


def moodle_hands_out(path):
    with zipfile.ZipFile(path) as archive:
        parts = {name: name.split("_", 4) for name in archive.namelist()}
        assert all(p[2:4] == ["assignsubmission", "file"] for p in parts.values())
        return {p[1]: archive.read(name).decode() for name, p in parts.items()}


def canvas_hands_out(path):
    submitted = {("71", "901"), ("72", "902"), ("73", "903")}
    with zipfile.ZipFile(path) as archive:
        numbers = {n: tuple(p for p in n.split("_") if p.isdigit())[:2] for n in archive.namelist()}
        assert set(numbers.values()) <= submitted
        return {found[0]: archive.read(name).decode() for name, found in numbers.items()}


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (WORKSHEET, [f"{id_}@example.org" for id_ in ("a1", "b2", "c3", "d4")]),
        (
            WORKSHEET.replace("9.00", "n/a"),
            [f"{id_}@example.org" for id_ in ("a1", "b2", "c3", "d4")],
        ),
        (GERMAN, [A1]),
        (GERMAN.replace("09:30", "09 h 30").replace(",-,", ',"5 oct. 2026, 09 h 31",'), [A1]),
        (GERMAN.replace("Feedback\n", "Feedback,Jahr\n").replace("-,\n", "-,,2026\n"), [A1]),
        (ANONYMOUS, ["71"]),
        (GRADEBOOK, ["a1", "b2", "c3", "d4"]),
        (GRADEBOOK.replace("Student, Test", "Testteilnehmer"), ["a1", "b2", "c3", "d4"]),
        (GRADEBOOK.replace("b2", "b2" * 20), ["a1", "b2" * 20, "c3", "d4"]),
        (re.sub(r"SIS Login ID|5e", "x", GRADEBOOK), ["71", "72", "73", "74"]),
        (SPLIT_NAMES, ["a1"]),
    ],
    ids=[
        *["Moodle", "a word for a grade", "in German", "hours with h", "an added column"],
        *["anonymous", "Canvas", "translated", "a hash for a login", "no logins", "semicolons"],
    ],
)
def test_an_export_is_a_roster(room, text, ids):
    roster = read_roster(export(room, text))
    assert [student.id for student in roster.students] == ids
    assert roster.students[0].seat.number == "71"
    assert roster.export.column("", room.name, room.master.title).maximum == 20


@pytest.mark.parametrize(
    ("system", "imports", "hands_out"),
    [("moodle", moodle_imports, moodle_hands_out), ("canvas", canvas_imports, canvas_hands_out)],
)
def test_the_round_trip(room, system, imports, hands_out):
    ids = [student.id for student in read_roster(export(room, ROSTERS[system])).students]
    first = room.work(ids[0])
    works = [first, room.work(ids[1], importance=room.SLIP), first]  # the third is a classmate's
    source = room.download("all.zip", dict(zip(NAMES[system], works, strict=True)))
    assert room.grade(source=source) == 0
    assert [(row["score"], row["file"]) for row in room.sheet()] == [
        *zip(["16", "11", "10"], NAMES[system], strict=True),
        ("", ""),
    ]
    assert f"inside it says {ids[0]}" in room.rows()[ids[2]]["note"]
    assert f"Check: {ids[2]}." in room.said
    assert imports(room.out / f"{system}-grades.csv") == {}

    room.give(ids[0], reply=3.5, comment="Well put.")
    room.give(ids[1], reply=1, comment="Say why.")
    room.give(ids[2], reply=4)  # which does not settle what the classmate's code is worth
    assert room.grade(source=source) == 0
    assert imports(room.out / f"{system}-grades.csv") == {"71": "19.5", "72": "12"}
    assert f"The import changes {ids[1]} from 5.00" in room.said and "maximum" not in room.said
    feedback = hands_out(room.out / f"{system}-feedback.zip")
    assert {n: re.findall("Well put|Say why", text) for n, text in feedback.items()} == {
        "71": ["Well put"],
        "72": ["Say why"],
    }
    if system == "canvas":  # which gives the file the name of the student's own notebook
        nbformat.validate(nbformat.reads(feedback["72"], 4))

    # The system's number outlasts a change of address or login.
    renamed = re.sub(r"\bb2\b", "renamed", ROSTERS[system])
    export(room, renamed)
    assert room.grade(source=source) == 0
    assert imports(room.out / f"{system}-grades.csv") == {"71": "19.5", "72": "12"}

    # With another maximum there is nothing to import, not even an earlier run's file.
    for maximum in 15, 100:
        export(room, renamed.replace("20.00", f"{maximum}.00"))
        assert room.grade(source=source) == 0
        assert f"is {maximum} in {system.title()} and 20 here" in room.said
        assert "Set it to 20 there" in room.said and not list(room.out.glob(f"{system}-*"))


@pytest.fixture
def final(room):
    """A final 16 for Canvas's student 71, first graded with a plain roster."""
    room.enrol("a1")
    room.hand_in(NAMES["canvas"][0], room.work("a1", reply="YOUR ANSWER HERE"))
    assert room.grade() == 0
    assert "does not say who uploaded 1 of the files" in room.said
    return room


def test_canvas_is_sent_nothing_on_a_guess_or_over_an_excuse(final):
    sheet, unnamed = final.out / "canvas-grades.csv", GRADEBOOK.replace("01-by-hand", "Homework")
    export(final, unnamed)
    assert final.grade() == 0
    assert "--column" in final.said and "Homework (301)" in final.said and not sheet.exists()
    assert not (final.out / "canvas-feedback.zip").exists()  # the column says who is excused
    assert final.grade("--column", "homework") == 0
    assert final.grade() == 0  # the choice is remembered
    assert canvas_imports(sheet, "Homework (301)") == {"71": "16"}

    export(final, unnamed.replace("8.00,,", "8.00,EX,"))
    assert final.grade() == 0
    assert canvas_imports(sheet, "Homework (301)") == {} and "excused" in final.said
    assert canvas_hands_out(final.out / "canvas-feedback.zip") == {}
    final.enrol("a1")
    assert final.grade() == 0
    assert not list(final.out.glob("canvas-*"))  # they would be out of date


def test_marks_follow_a_student_from_one_kind_of_roster_to_another(room):
    export(room, WORKSHEET)
    room.hand_in(NAMES["moodle"][0], room.work("a1"))
    assert room.grade() == 0
    room.give("a1@example.org", reply=2)
    room.enrol("a1")
    assert room.grade() == 0
    assert (room.rows()["a1"]["score"], room.rows()["a1"]["to_mark"]) == ("18", "0")


def test_a_classmates_notebook_is_sent_once_a_person_has_marked_all_of_it(final):
    export(final, GRADEBOOK)
    final.hand_in(NAMES["canvas"][2], final.work("a1", reply="YOUR ANSWER HERE"))
    assert final.grade() == 0
    assert canvas_imports(final.out / "canvas-grades.csv") == {"71": "16"}
    assert "must mark its code" in final.rows()["c3"]["note"]
    shown = final.out / "course" / "autograded" / "c3" / final.name / f"{final.name}.ipynb"
    assert "handed out to someone else" in nbformat.read(shown, 4).cells[0].source

    final.give("c3", all=0)
    assert final.grade() == 0
    assert canvas_imports(final.out / "canvas-grades.csv") == {"71": "16", "73": "0"}
    assert "Changed: c3. Was 10 (not final), now 0" in final.said


def test_marks_stay_with_the_systems_number(room):
    worksheet = GERMAN.replace("ID-Nummer", "Abteilung").replace("007", "Physik")
    sheet = room.out / "moodle-grades.csv"
    export(room, worksheet)
    room.hand_in(NAMES["moodle"][0], room.work(A1, importance=room.SLIP))
    assert room.grade() == 0
    room.give(A1, reply=2, comment="For Jo.")

    export(room, worksheet.replace("in71", "in81").replace("a1@", "newcomer@"))
    assert room.grade() == 0
    assert [(r["status"], r["marker_comments"]) for r in room.sheet()] == [("missing", "")]

    export(room, worksheet.replace("in71", "in91"))  # another assignment's
    assert room.grade() == 0
    assert f"Not sent: {A1}'s 13" in room.said and table(sheet)[1] == []
    assert moodle_hands_out(room.out / "moodle-feedback.zip") == {}

    export(room, worksheet)
    assert room.grade() == 0
    export(room, worksheet.replace("a1@", "married@"))
    room.hand_in(NAMES["moodle"][0], room.work(A1))  # the hand-out has the old address
    assert room.grade() == 0
    assert [(row["ID"], row["Bewertung"]) for row in table(sheet)[1]] == [("Teilnehmer/in71", "18")]
    assert "Allow updating records" in room.said


@pytest.mark.parametrize(
    ("system", "hands_out"), [("moodle", moodle_hands_out), ("canvas", canvas_hands_out)]
)
def test_two_students_whose_numbers_are_exchanged_are_held_back(room, system, hands_out):
    a, b, *_ = (student.id for student in read_roster(export(room, ROSTERS[system])).students)
    works = {NAMES[system][0]: room.work(a), NAMES[system][1]: room.work(b, importance=room.SLIP)}
    source = room.download("all.zip", works)
    assert room.grade(source=source) == 0
    room.give(a, reply=4, comment="Well put.")
    room.give(b, reply=1)

    exchanged = re.sub(r"\b7[12]\b", lambda number: str(143 - int(number[0])), ROSTERS[system])
    export(room, exchanged)
    late = room.download("late.zip", {NAMES[system][0]: room.work(a, "# late")}, day=2)
    for options in [], ["--student", a]:
        assert room.grade(*options, source=late) == 0
        assert [row["score"] for row in room.sheet()[:2]] == ["20", "12"]
        assert f"Held back: {a}." in room.said and "Held back" in room.rows()[b]["note"]
        assert "Well put." in room.feedback(a) and room.ran == [a, b]
        assert table(room.out / f"{system}-grades.csv")[1] == []
        assert hands_out(room.out / f"{system}-feedback.zip") == {}

    export(room, ROSTERS[system])
    assert room.grade(source=source) == 0
    assert "Well put." in hands_out(room.out / f"{system}-feedback.zip")["71"]
    assert "Held back" not in room.said and "Changed" not in room.said

    export(room, exchanged)  # and this time the instructor says that it is right
    assert room.grade("--student", a, "--student", b, source=source) == 0
    assert room.grade(source=source) == 0
    assert room.rows()[b]["file"] == NAMES[system][0] and "Held back" not in room.said


def worksheet(header, *rows):
    """A row for each of the three uploaders, from the status up to the dates."""
    prefix = "Participant " if header.startswith("Identifier") else "Teilnehmer/in"
    names = ["Jo Müller", "Jo Müller", "Student Three"]
    lines = [
        f"{prefix}{71 + n},{names[n]},s{n}@example.org,{row},-,-" for n, row in enumerate(rows)
    ]
    return "\n".join([header, *lines])


ENGLISH = "Identifier,Full name,Email address,Status,{},Submitted,Last modified (grade)"
OTHER = "ID,Name,E-Mail-Adresse,Status,{},Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)"


@pytest.mark.parametrize(
    ("header", "workflow", "yes", "no"),
    [
        (ENGLISH.format("Grade,Maximum grade,Grade can be changed"), "", "Yes", "No"),
        (OTHER.format("Bewertung,Bestwertung,Änderbar"), "", "Ja", "Nein"),
        (OTHER.format("評点,最大評点,ワークフロー,変更可能"), "未評定,", "はい", "いいえ"),
    ],
    ids=["English", "German", "Japanese, with a workflow"],
)
def test_the_summary_tells_what_moodle_skips_or_hides(room, capsys, header, workflow, yes, no):
    roster = export(room, worksheet(header, *(f"x,,20.00,{workflow}{c}" for c in (yes, no, yes))))
    for number, name in enumerate(NAMES["moodle"]):
        room.hand_in(name, room.work(f"s{number}"))
    assert room.grade() == 0
    for number, mark in enumerate([1, 1, 0]):
        room.give(f"s{number}@example.org", all=mark)
    assert room.grade() == 0
    assert set(moodle_hands_out(room.out / "moodle-feedback.zip")) == {"71", "73"}
    assert re.search("Not sent: s1@example.org's 7, .*locked", room.said)
    assert "type the 0 in if it is not there: s2@example.org." in room.said
    assert "Allow updating records" in room.said
    assert room.assign(roster, room.folder / "h") == 0
    for said in room.said, capsys.readouterr().out:
        assert ("Released" in said) == bool(workflow)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        (ENGLISH.format("Group,Grade,Maximum grade"), "Jo Müller_71"),
        (OTHER.format("Gruppe,Bewertung,Bestwertung"), "Die Eulen_71"),
        (OTHER.format("Gruppe,Bewertung,Bestwertung"), "Die Eulen_5"),
        (OTHER.format("Gruppe,Bewertung,Bestwertung"), "Standardgruppe"),
    ],
)
def test_a_groups_submission_is_refused(room, header, name):
    export(room, worksheet(header, *["x,Die Eulen,,20.00"] * 3))
    room.hand_in(f"{name}_assignsubmission_file/work.ipynb", room.work("s2"))
    assert room.grade() == 0
    assert {row["status"] for row in room.sheet()} == {"missing"}
    assert "Group submissions cannot be graded" in room.said


def test_an_anonymous_upload_is_not_taken_for_a_groups(room):
    export(room, WORKSHEET)
    room.hand_in("Participant_71_assignsubmission_file/work.pdf", "%PDF")
    assert room.grade() == 0
    assert room.rows()[A1]["status"] == "unreadable"


def test_work_sent_by_hand_may_be_named_by_the_start_of_an_address(room):
    room.hand_in("b2/work.ipynb", room.work(A1))
    with open_uploads(room.folder / "in", []) as files:
        chosen = match(files, read_roster(export(room, WORKSHEET)), room.name).chosen
    assert {id_: file.is_borrowed for id_, file in chosen.items()} == {"b2@example.org": True}


def test_a_file_that_the_roster_cannot_explain_gets_no_score(room):
    export(room, WORKSHEET)
    room.hand_in(NAMES["moodle"][0], room.work("gone"))
    room.hand_in("Jo Müller_99_assignsubmission_file/work.ipynb", room.work("b2"))
    assert room.grade() == 0
    assert [row["status"] for row in room.sheet()] == ["unreadable", *["missing"] * 3]
    assert "inside it says gone" in room.sheet()[0]["note"]
    assert "gone" not in room.feedback("a1@example.org")
    assert "number 99 is not on the roster" in room.said


@pytest.mark.parametrize("system", ROSTERS)
def test_each_student_gets_their_own_hand_out(room, system):
    roster = export(room, ROSTERS[system])
    assert room.assign(roster, room.out) == 0
    if system == "moodle":
        copies = moodle_hands_out(room.out / "01-by-hand-for-moodle.zip")
    else:
        _, rows = table(room.out / "01-by-hand-list.csv")
        copies = {row["ID"]: (room.out / row["file"]).read_text(encoding="utf-8") for row in rows}
    inside = {n: nbformat.reads(text, 4).metadata.treebook.student_id for n, text in copies.items()}
    assert {n: id_[:2] for n, id_ in inside.items()} == {
        "71": "a1",
        "72": "b2",
        "73": "c3",
        "74": "d4",
    }


@pytest.mark.parametrize(
    ("roster", "source"),
    [
        ("moodle-worksheet.csv", "submissions.zip"),
        ("canvas-gradebook.csv", "canvas-submissions.zip"),
    ],
)
def test_the_demo_names_its_files_as_the_platforms_do(tmp_path, roster, source):
    assert main(["demo", str(tmp_path), "--students", "6"]) == 0
    with open_uploads(tmp_path / source, []) as files:
        assert not [file.name for file in files if "s00" in file.name]
        chosen = match(files, read_roster(tmp_path / roster), "01-by-hand").chosen
    inside = {id_[:4]: file.inside for id_, file in chosen.items()}
    assert inside == {f"s00{n}": f"s00{n}" for n in (1, 2, 3, 5)} | {"s006": "s001"}


@pytest.mark.parametrize("system", ROSTERS)
@pytest.mark.parametrize(
    ("name", "outcome"),
    [("Ann Ash", "refused"), ("Jo Müller", "same"), ("", "warned")],
)
def test_a_plain_id_that_equals_a_platforms_number_needs_the_same_name(
    room, capsys, system, name, outcome
):
    export(room, f"student_id,name\n71,{name}\n")
    room.hand_in("71.ipynb", room.work("71"))
    assert room.grade() == 0
    room.give("71", reply=3, comment="For the first 71.")
    export(room, ROSTERS[system])
    assert room.grade() == (outcome == "refused")
    assert ("only by the number 71" in capsys.readouterr().err) == (outcome == "refused")
    assert ("only by the number 71" in room.said) == (outcome == "warned")
    assert (room.out / f"{system}-grades.csv").exists() == (outcome != "refused")


def test_a_column_of_earlier_ids_settles_whose_number_it_was(room):
    export(room, "student_id,name\n71,Student Four\n")
    room.hand_in("71.ipynb", room.work("71"))
    assert room.grade() == 0
    room.give("71", reply=3)
    lines = zip(WORKSHEET.splitlines(), ["student_id", "w", "x", "y", "71"], strict=True)
    export(room, "\n".join(map(",".join, lines)))
    assert room.grade() == 0
    rows = table(room.out / "moodle-grades.csv")[1]
    assert [(row["Identifier"], row["Grade"]) for row in rows] == [("Participant 74", "19")]


def test_nor_does_a_platforms_number_pass_to_a_stranger_on_a_plain_roster(room, capsys):
    export(room, GERMAN.replace("a1@example.org", ""))
    room.hand_in(NAMES["moodle"][0], room.work("71"))
    assert room.grade() == 0
    export(room, "student_id,name\n71,Ann Ash\n")
    assert room.grade() == 1 and "only by the number 71" in capsys.readouterr().err


def test_both_languages_hand_outs_arrive_in_moodle(room):
    roster, names = export(room, ROSTERS["moodle"]), []
    for language in "en", "ja":
        assert room.assign(roster, room.folder / language, "--language", language) == 0
        with zipfile.ZipFile(room.folder / language / "01-by-hand-for-moodle.zip") as archive:
            names += [name.partition("_71_")[2] for name in archive.namelist() if "_71_" in name]
    assert names == [f"assignsubmission_file_01-by-hand{end}.ipynb" for end in ("", "-ja")]
