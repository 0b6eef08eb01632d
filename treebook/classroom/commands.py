"""The instructor's commands. What they run is imported late, because it needs an extra."""

import argparse
import math
import os
import signal
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

NAME = "01-by-hand, 02-break-it, 03-report or 04-at-work"
ROSTER = "Moodle's grading worksheet, Canvas's gradebook, or a table with a student_id column"
LANGUAGES = ("en", "ja")  # those of treekit, which is too slow to import for --help
AGAIN = "grade this student again, from this file even if it is an older one"
CHOOSE = "of a student's files that tie, grade the one with this name"
UNCONFINED = "let students' code read, change and delete anything that you can"


def _at_least(minimum: float, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not minimum <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"it must be a number from {minimum}; got {text}")
        return kind(text)

    return number


def add_commands(commands: Any, path: Callable[[str], Path]) -> None:
    assign = commands.add_parser("assign", help="write each student's copy of an assignment")
    grade = commands.add_parser(
        "grade",
        help="grade a folder or zip of submissions",
        description="Runs each notebook confined to a folder of its own, which needs Linux.",
    )
    for command in assign, grade:
        add = command.add_argument
        add("name", metavar="NAME", help=NAME)
        add("--roster", type=path, required=True, metavar="FILE", help=ROSTER)
        add("--out", type=path, required=True, metavar="DIR", help="where the results go")
        add("--variant", metavar="TEXT", help="the course's secret phrase")
    assign.add_argument("--solutions", action="store_true", help="write the instructor's keys")

    add, whole = grade.add_argument, _at_least(1, int)
    add("submissions", type=path, metavar="SUBMISSIONS", help="a folder, a zip or one notebook")
    add("--student", action="append", default=[], metavar="ID", help=AGAIN)
    add("--choose", action="append", default=[], metavar="FILE", help=CHOOSE)
    add("--unconfined", action="store_true", help=UNCONFINED)
    add("--column", default="", metavar="TITLE", help="Canvas's title or number for the assignment")
    for flag, kind, default, unit, text in [
        ("--timeout", _at_least(1, float), 180, "SECONDS", "the time for one notebook"),
        ("--memory", _at_least(500, int), 2000, "MB", "the memory for one notebook"),
        ("--jobs", whole, min(os.cpu_count() or 1, 4), "N", "notebooks to run at once"),
    ]:
        add(flag, type=kind, default=default, metavar=unit, help=f"{text} (default: {default})")

    mark = commands.add_parser("mark", help="open nbgrader's interface, to mark written answers")
    mark.add_argument("out", type=path, metavar="DIR", help="the --out folder of treebook grade")
    kit = commands.add_parser("kit", help="write the instructor's guide, slides and worksheets")
    demo = commands.add_parser("demo", help="generate a class to rehearse on")
    for command in kit, demo:
        command.add_argument("out", type=path, metavar="DIR", help="a new or empty folder")
    demo.add_argument("--assignment", default="01-by-hand", metavar="NAME", help=NAME)
    demo.add_argument("--students", type=whole, default=12, metavar="N", help="default: 12")

    for command, what in (
        (assign, "of the notebooks"),
        (grade, "of the feedback, where no notebook tells it"),
        (kit, "of the class of 90 minutes"),
        (demo, "of the notebooks"),
    ):
        text = f"the language {what} (default: en)"
        command.add_argument("--language", choices=LANGUAGES, default="en", help=text)

    for command, run in (
        (assign, _assign),
        (grade, _grade),
        (mark, _mark),
        (kit, _kit),
        (demo, _demo),
    ):
        command.set_defaults(classroom=run)


def run_command(arguments: argparse.Namespace) -> None:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}")
        try:
            arguments.classroom(arguments)
        except ModuleNotFoundError as error:
            raise ValueError(
                f"This command needs the classroom extra ({error.name} is missing). In the "
                'project\'s folder, run: make classroom, or pip install ".[classroom]"'
            ) from error


def _assign(arguments: argparse.Namespace) -> None:
    from treebook.classroom.handing_out.assign import assign, new_phrase
    from treebook.classroom.masters import Master
    from treebook.classroom.reading.roster import read_roster

    # Earlier releases made hand-outs with no phrase, and --variant "" gives their keys.
    wants_old_keys = arguments.solutions and arguments.variant is not None
    if not (arguments.variant or "").strip() and not wants_old_keys:
        raise ValueError(
            "Give the course a secret phrase, or anyone who has the project can make your keys. "
            f'For a new course, add this one, and write it down: --variant "{new_phrase()}"'
        )
    master = Master(arguments.name, arguments.variant, arguments.language)
    roster = read_roster(arguments.roster)
    advice = assign(master, roster, arguments.out, arguments.solutions)
    what = "an instructor's key" if arguments.solutions else "a hand-out"
    print(f"Wrote {what} for each student ({len(roster.students)}) to {arguments.out}")
    if advice:
        print(advice)
    if arguments.variant.strip():
        print("Keep the --variant phrase. Grading needs it, and it is not stored anywhere.")


def _grade(a: argparse.Namespace) -> None:
    from treebook.classroom.grade import grade
    from treebook.classroom.masters import Master
    from treebook.classroom.running.runner import Limits

    master = Master(a.name, a.variant or "", a.language)
    limits = Limits(a.timeout, a.memory, a.jobs, is_confined=not a.unconfined)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        grade(master, a.submissions, a.roster, a.out, limits, a.student, a.column, a.choose)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _mark(arguments: argparse.Namespace) -> None:
    from treebook.classroom.marking.mark import mark

    mark(arguments.out)


def _kit(arguments: argparse.Namespace) -> None:
    from treebook.classroom.kit.contents import write_kit

    first = write_kit(arguments.out, arguments.language)
    print(f"Wrote the kit to {arguments.out}. Start with {first}.")


def _demo(arguments: argparse.Namespace) -> None:
    from treebook.classroom.demo import PHRASE, write_demo

    name = write_demo(arguments.out, arguments.assignment, arguments.students, arguments.language)
    print(f"Wrote a demo class to {arguments.out}, also as Moodle and Canvas would export it.")
    print("In that folder, run:")
    options = f"--roster roster.csv --variant {PHRASE} --out grades --timeout 40"
    if arguments.language != "en":
        options += f" --language {arguments.language}"
    print(f"treebook grade {name} submissions.zip {options}")
