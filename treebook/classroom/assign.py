"""Write a hand-out, or an instructor's key, for each student."""

from pathlib import Path

import nbformat

from treebook.classroom.masters import Master, hand_out
from treebook.classroom.roster import Student
from treebook.files import write_new


def assign(master: Master, students: list[Student], out: Path, solutions: bool = False) -> None:
    files = {}
    for student in students:
        key = master.key(student.id)
        text = nbformat.writes(key if solutions else hand_out(key)) + "\n"
        files[out / student.id / f"{master.name}.ipynb"] = text.encode("utf-8")
    write_new(files, "Keys, hand-outs and each --variant need an --out folder of their own.")
