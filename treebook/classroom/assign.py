"""Write a hand-out, or an instructor's key, for each student."""

from pathlib import Path

import nbformat

from treebook.classroom.masters import Master, hand_out
from treebook.classroom.roster import Student
from treekit._files import write_new

BANNER = "**INSTRUCTOR'S KEY. Not for students.**"
APART = "Keys, hand-outs and each --variant need an --out folder of their own."


def assign(master: Master, students: list[Student], out: Path, solutions: bool = False) -> None:
    for path in out.glob("*/*.ipynb"):
        if (BANNER.encode() in path.read_bytes()) != solutions:
            raise ValueError(f"{out} holds {path.name}, so nothing was written. {APART}")
    files = {}
    for student in students:
        key = master.key(student.id)
        if solutions:
            key.cells[0].source = f"{BANNER}\n\n{key.cells[0].source}"
        text = nbformat.writes(key if solutions else hand_out(key)) + "\n"
        files[out / student.id / f"{master.name}.ipynb"] = text.encode("utf-8")
    write_new(files, APART)
