"""Write a hand-out, or an instructor's key, for each student."""

import secrets
from pathlib import Path

import nbformat

from treebook.classroom.handing_out.package import students_wheel
from treebook.classroom.handing_out.stamp import Stamp
from treebook.classroom.masters import Master, hand_out
from treebook.classroom.platforms import moodle
from treebook.classroom.reading.roster import Roster
from treebook.classroom.storing.course import on_disk
from treebook.classroom.writing.sheets import as_csv, as_zip
from treekit._files import write_new, write_whole
from treekit.language import ENGLISH

BANNER = "**INSTRUCTOR'S KEY. Not for students.**"
APART = "Keys, hand-outs and each --variant need an --out folder of their own."


def new_phrase() -> str:
    """Four made-up words, which are easy to copy and cannot be guessed."""
    syllables = [consonant + vowel for consonant in "bdfgkmnprstvz" for vowel in "aeiou"]
    return " ".join("".join(secrets.choice(syllables) for _ in range(3)) for _ in range(4))


def assign(master: Master, roster: Roster, out: Path, solutions: bool = False) -> str:
    """Write them, and return any advice on getting them to the students."""
    for path in out.glob("*/*.ipynb"):
        held = path.read_text(encoding="utf-8", errors="replace")
        if (BANNER in held) != solutions:
            raise ValueError(f"{out} holds {path.name}, so nothing was written. {APART}")
        stamp = Stamp.find(None, held)
        if stamp and stamp.assignment == master.name and stamp.language != master.language:
            raise ValueError(
                f"{out} holds {path.name} in another language, so nothing was written. "
                "Give each --language an --out folder of its own."
            )
    name, notebooks = f"{master.name}.ipynb", {}
    for student in roster.students:
        key = master.key(student.id)
        if solutions:
            key.cells[0].source = f"{BANNER}\n\n{key.cells[0].source}"
        text = nbformat.writes(key if solutions else hand_out(key)) + "\n"
        notebooks[student.id] = text.encode("utf-8")
    write_new({out / on_disk(id_) / name: text for id_, text in notebooks.items()}, APART)
    if solutions:
        return ""
    package, content = students_wheel()
    write_whole(out / package, content)
    install = (
        f"Give every student {out / package} too, and not the project, which has the solutions.\n"
        f"They put it beside their notebook, and run this in a cell: %pip install {package}"
    )
    return f"{install}\n{_deliver(master, roster, out, notebooks)}".strip()


def _deliver(master: Master, roster: Roster, out: Path, notebooks: dict[str, bytes]) -> str:
    """Write what the roster's platform needs, and say how to use it."""
    name = f"{master.name}.ipynb"
    if roster.export is None:
        return ""
    if isinstance(roster.export, moodle.Worksheet):
        if master.language != ENGLISH:  # Moodle replaces a student's file that has the same name
            name = f"{master.name}-{master.language}.ipynb"
        path = out / f"{master.name}-for-moodle.zip"
        seated = [(s.seat, notebooks[s.id]) for s in roster.students if s.seat]
        write_whole(path, as_zip({moodle.feedback_name(seat, name): n for seat, n in seated}))
        step = f'To give each their own, use "Upload multiple feedback files in a zip" on {path}'
        return f"{step}\n{moodle.WORKFLOW}" if roster.export.has_workflow else step
    path = out / f"{master.name}-list.csv"
    rows = [[s.id, *s.details.values(), f"{s.id}/{name}"] for s in roster.students]
    write_whole(path, as_csv([["student_id", *roster.students[0].details, "file"], *rows]))
    return f"Canvas cannot give each student a different file in one step. Send them by {path}"
