"""From a folder or zip of submissions to grades and feedback."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from treebook.classroom.course import Course, Record, check_folder, open_course
from treebook.classroom.masters import Master
from treebook.classroom.matching import Matches, match
from treebook.classroom.merge import merge
from treebook.classroom.results import COLUMNS, feedback, result_of
from treebook.classroom.roster import Student, read_roster
from treebook.classroom.runner import Job, Limits, run_all
from treebook.classroom.sheets import as_csv, as_workbook, replace_sheet
from treebook.classroom.stamp import Stamp
from treebook.classroom.submission import read_submission
from treebook.classroom.uploads import Unreadable, open_uploads
from treebook.classroom.variants import digest, folded
from treekit._files import write_whole

OTHER_PHRASE = "was handed out with another --variant phrase than this run's"


def grade(
    master: Master, source: Path, roster: Path, out: Path, limits: Limits, again: list[str]
) -> None:
    """Grade what is new or changed, or else the students in `again`, and write the results."""
    students = read_roster(roster)
    ids = {folded(student.id): student.id for student in students}
    if unknown := [id_ for id_ in again if folded(id_) not in ids]:
        raise ValueError(f"The ID {unknown[0]!r} is not in {roster.name}.")
    again = [ids[folded(id_)] for id_ in again]
    check_folder(out, master.name)

    with open_uploads(source, ignore=[out, roster]) as uploads:
        if not uploads:
            raise ValueError(f"There are no files in {source}.")
        matches = match(uploads, students, master.name)
        strangers = _with_other_phrase(master, students, matches)
        if strangers and len(strangers) == len(_stamps(matches)):
            raise ValueError(
                f"Every notebook {OTHER_PHRASE}, so nothing was graded. "
                "Give --variant exactly as `treebook assign` had it, in quotes, capitals included."
            )
        with open_course(out, master.name, master.key("example")) as course:
            for id_ in strangers:
                matches.chosen[id_] = replace(matches.chosen[id_], problem=OTHER_PHRASE)
            _Batch(master, course, matches, limits, again).run(students)
            _report(course, students, matches, out)


def _stamps(matches: Matches) -> dict[str, Stamp]:
    return {id_: f.stamp for id_, f in matches.chosen.items() if f.stamp and not f.problem}


def _with_other_phrase(master: Master, students: list[Student], matches: Matches) -> list[str]:
    """Whose notebooks have numbers that this course gave to nobody. A classmate's get a note."""
    odd = {
        id_: stamp.numbers
        for id_, stamp in _stamps(matches).items()
        if stamp.numbers != master.stamp(stamp.student_id).numbers
    }
    owners = {master.stamp(student.id).numbers: student.id for student in students} if odd else {}
    for id_, numbers in odd.items():
        if owners.get(numbers, id_) != id_:
            matches.notes[id_].append(f"It has the numbers handed out to {owners[numbers]}.")
    return [id_ for id_, numbers in odd.items() if numbers not in owners]


class _Batch:
    def __init__(
        self, master: Master, course: Course, matches: Matches, limits: Limits, again: list[str]
    ) -> None:
        self.master, self.course, self.matches = master, course, matches
        self.limits, self.again = limits, again
        self.in_hand: dict[str, Record] = {}
        self.seen = self.unchanged = 0

    def run(self, students: list[Student]) -> None:
        found = len(self.matches.chosen)
        print(f"Found files for {found} of {len(students)} students.", flush=True)
        jobs = (job for student in students for job in self._prepare(student.id))
        with closing(run_all(jobs, self.limits)) as finished:
            for job in finished:
                self.course.enter(job.student_id, job.notebook, has_run=job.status == "graded")
                begun = self.in_hand.pop(job.student_id)
                notes = [job.note, *begun.notes] if job.note else begun.notes
                inputs = self._inputs(begun.inputs, job.status)
                self._finish(job.student_id, Record(job.status, begun.file, notes, inputs))
        if self.unchanged:
            print(f"Kept the earlier run of {self.unchanged}.")

    def _prepare(self, id_: str) -> Iterator[Job]:
        """The student's job, if there is anything to run."""
        file, earlier = self.matches.chosen.get(id_), self.course.record(id_)
        if file is None:
            if id_ in self.again:
                self.course.keep(id_, None)
            elif earlier:
                self.matches.notes[id_].append("No file this time: this is the earlier result.")
            return

        name, submission = file.upload.name, read_submission(file.upload, self.master.name)
        try:
            if problem := file.problem or submission.problem:
                raise Unreadable(problem)
            notebook, notes = merge(self.master.key(id_), submission.cells)
        except Unreadable as error:
            if not self._is_left_alone(id_, earlier):
                self._finish(id_, Record("unreadable", name, [f"The file {error}."], ""))
            return

        inputs = digest(notebook, name, notes)
        is_same = earlier and earlier.inputs == self._inputs(inputs, earlier.status)
        if self._is_left_alone(id_, earlier, is_changed=not is_same):
            return
        if earlier and earlier.file != name:
            notes.append(f"It replaces {earlier.file}, which was graded earlier.")
        self.in_hand[id_] = Record("", name, notes, inputs)
        self.course.keep(id_, earlier and Record(earlier.status, earlier.file, earlier.notes, ""))
        yield Job(id_, notebook)

    def _is_left_alone(self, id_: str, earlier: Record | None, is_changed: bool = True) -> bool:
        is_left = (
            earlier is not None and id_ not in self.again and bool(self.again or not is_changed)
        )
        self.seen += is_left
        self.unchanged += is_left
        return is_left

    def _inputs(self, inputs: str, status: str) -> str:
        """A notebook that met a limit is run again when the limits change."""
        limits = [float(self.limits.seconds), self.limits.megabytes]
        return inputs if status == "graded" else digest(inputs, limits)

    def _finish(self, id_: str, record: Record) -> None:
        self.course.keep(id_, record)
        self.seen += 1
        print(f"[{self.seen}/{len(self.matches.chosen)}] {id_}: {record.status}", flush=True)


def _report(course: Course, students: list[Student], matches: Matches, out: Path) -> None:
    max_score = course.book.find_assignment(course.assignment).max_score
    details = [f"roster {c}" if c.lower() in COLUMNS else c for c in students[0].details]
    rows: list[list[object]] = [["student_id", *details, *COLUMNS]]
    statuses, to_mark = Counter[str](), 0
    for student in students:
        result = result_of(course, student.id, max_score, matches.notes[student.id])
        rows.append([student.id, *student.details.values(), *result.row().values()])
        page = feedback(result, course.assignment, student.id)
        write_whole(out / "feedback" / f"{student.id}.html", page)
        statuses[result.status] += 1
        to_mark += result.to_mark > 0

    left_out = [("file", "student_id", "reason"), *sorted(matches.left_out)]
    sheets = {
        "grades.csv": as_csv(rows),
        "grades.xlsx": as_workbook(rows),
        "not-graded.csv": as_csv(left_out),
    }
    for name, content in sheets.items():
        replace_sheet(out / name, content, course.folder / "sheets.json")

    for name, _, reason in left_out[1:]:
        print("".join(c if c.isprintable() else "?" for c in f"Not graded: {name}. {reason}"))
    summary = ", ".join(f"{number} {status}" for status, number in statuses.most_common())
    print(f"{summary}. The grades are in {out / 'grades.csv'}")
    if to_mark:
        print(f'Waiting for a person\'s marks: {to_mark}. To give them: treebook mark "{out}"')
