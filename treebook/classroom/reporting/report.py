"""Write the grades and the feedback, and say what this run has changed."""

from collections import Counter
from pathlib import Path

from treebook.classroom.masters import Master
from treebook.classroom.matching.choice import Matches
from treebook.classroom.reading.roster import Roster
from treebook.classroom.reporting.feedback import as_page
from treebook.classroom.reporting.results import COLUMNS, Result, result_of
from treebook.classroom.reporting.returns import files_to_return
from treebook.classroom.storing.course import Course, on_disk
from treebook.classroom.writing.sheets import as_csv, as_workbook, replace_sheets
from treekit._files import write_whole
from treekit.language import LANGUAGES


def report(
    master: Master, course: Course, roster: Roster, matches: Matches, out: Path, column: str
) -> None:
    stated = {
        i: f.language for i, f in matches.chosen.items() if f.stamp and f.language in LANGUAGES
    }
    results = {
        s.id: result_of(course, s.id, stated.get(s.id, master.language)) for s in roster.students
    }
    lines = [f"Not graded: {name}. {reason}" for name, _, reason in sorted(matches.left_out)]
    lines += matches.remarks
    for id_, result in results.items():
        past = course.past(id_)
        if change := past.told.change_to(result.standing()):
            past.events.append(change)
            lines.append(f"Changed: {id_}. {change}")
        past.told = result.standing()
        doubts = [*past.doubts, past.tie] if result.is_tied else past.doubts
        result.notes += [*doubts, *matches.notes[id_], *past.events]
        lines += [f"Check: {id_}. {doubt}" for doubt in [*doubts, *result.stoppages]]
    for key, past in course.history.students.items():
        if key not in course.keys.values() and past.told.file:
            lines.append(f"Not on the roster now: {key}, who had {past.told}. The marks are kept.")
            for result in results.values():  # the same student, perhaps, under a new ID
                if result.file == past.told.file:
                    result.notes.append(f"This file had {past.told} under the ID {key}.")

    details = [f"roster {c}" if c.lower() in COLUMNS else c for c in roster.students[0].details]
    rows: list[list[object]] = [["student_id", *details, *COLUMNS]]
    rows += [[s.id, *s.details.values(), *results[s.id].row()] for s in roster.students]
    returned, advice = files_to_return(master, course.history, roster, results, matches, column)
    sheets = {
        "grades.csv": as_csv(rows),
        "grades.xlsx": as_workbook(rows),
        "not-graded.csv": as_csv([("file", "student_id", "reason"), *sorted(matches.left_out)]),
    }
    _write_feedback(out / "feedback", course, results)
    replace_sheets(out, sheets | returned, course.folder / "sheets.json")

    statuses = Counter(result.status for result in results.values())
    summary = ", ".join(f"{number} {status}" for status, number in statuses.most_common())
    lines.append(f"{summary}. The grades are in {out / 'grades.csv'}")
    if waiting := sum(result.unmarked > 0 for result in results.values()):
        lines.append(
            f'Waiting for a person\'s marks: {waiting}. To give them: treebook mark "{out}"'
        )
    for line in *lines, *advice:
        print("".join(c if c.isprintable() else "?" for c in line), flush=True)
    course.history.save()  # last, so that a run which stops before here tells its changes again


def _write_feedback(folder: Path, course: Course, results: dict[str, Result]) -> None:
    """A page for each student, and none under an ID that is no longer in use."""
    for id_ in set(course.history.pages) - set(results):
        (folder / on_disk(f"{id_}.html")).unlink(missing_ok=True)
    course.history.pages = list(results)
    for id_, result in results.items():
        write_whole(folder / on_disk(f"{id_}.html"), as_page(result, course.assignment, id_))
