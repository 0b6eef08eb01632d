"""The grades and the feedback, in the form that Moodle or Canvas takes back."""

from treebook.classroom.masters import Master
from treebook.classroom.matching.choice import Matches
from treebook.classroom.platforms import canvas, moodle
from treebook.classroom.platforms.export import Column, Export, NoColumn, Seat, points
from treebook.classroom.platforms.senders import sender_of
from treebook.classroom.reading.roster import Roster
from treebook.classroom.reporting.feedback import as_notebook, as_page
from treebook.classroom.reporting.results import Result
from treebook.classroom.storing.history import History
from treebook.classroom.writing.sheets import as_csv, as_zip

Finals = list[tuple[str, Seat, Result]]


def files_to_return(
    master: Master,
    history: History,
    roster: Roster,
    results: dict[str, Result],
    matches: Matches,
    chosen: str,
) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and what to tell the instructor. Only final results are in them."""
    if (export := roster.export) is None:
        return {}, []
    system = export.system
    sheet, archive = f"{system.lower()}-grades.csv", f"{system.lower()}-feedback.zip"
    lines: list[str] = []
    try:
        column = export.column(chosen or history.column, master.name, master.title)
    except NoColumn as error:
        return {}, [f"Warning: {sheet} and {archive} were not written. {error}"]
    ours = next(iter(results.values())).max_score
    if column.maximum is not None and round(column.maximum, 2) != round(ours, 2):
        return {}, [
            f"Warning: {sheet} and {archive} were not written. The maximum for {column.name!r} is "
            f"{column.maximum:g} in {system} and {ours:g} here, and scores are not rescaled. "
            f"Set it to {ours:g} there, download the roster again, and grade with that."
        ]
    if isinstance(export, canvas.Gradebook):
        history.column = export.assignments[column.name][2]

    undisputed = {id_: result for id_, result in results.items() if id_ not in matches.disputed}
    sent = _accepted(export, column, _finals(system, roster, undisputed, lines), lines)
    scores = {id_: (seat, result.score() or 0.0) for id_, seat, result in sent}
    files = {
        sheet: as_csv(export.import_rows(column, list(scores.values())), plain=["-"]),
        archive: as_zip(_feedback(export, master.name, sent, matches, lines)),
    }
    lines += export.warnings(scores)
    count = f"{len(scores)} of {len(results)} students, for the column {column.name!r}"
    steps = f"Import it, and then upload {archive}." if scores else "There is nothing to send yet."
    return files, [*lines, f"For {system}: {sheet} has the final grades of {count}. {steps}"]


def _finals(system: str, roster: Roster, results: dict[str, Result], lines: list[str]) -> Finals:
    """The final results, less any that rests on an upload under another of the system's numbers."""
    finals = []
    for student in roster.students:
        seat, result = student.seat, results.get(student.id)
        if seat is None or result is None or not result.is_final:
            continue
        sender = sender_of(result.file)
        if sender and sender.system == system and sender.number != seat.number:
            lines.append(
                f"Not sent: {student.id}'s {result.score():g}, because {system}'s number "
                f"{sender.number} uploaded the file, and this roster has them as {seat.number}. "
                "Is it another assignment's roster, or another person with this ID?"
            )
        else:
            finals.append((student.id, seat, result))
    return finals


def _accepted(export: Export, column: Column, finals: Finals, lines: list[str]) -> Finals:
    """Those whose grade the platform will take. Nobody else is sent feedback either."""
    accepted = []
    for id_, seat, result in finals:
        score, there = result.score() or 0.0, seat.row[column.name]
        if reason := export.refusal(seat, column, score):
            lines.append(f"Not sent: {id_}'s {score:g}, because {reason}.")
            continue
        if there and points(there) != round(score, 2):
            lines.append(f"The import changes {id_} from {there} in {export.system} to {score:g}.")
        accepted.append((id_, seat, result))
    return accepted


def _feedback(
    export: Export, assignment: str, finals: Finals, matches: Matches, lines: list[str]
) -> dict[str, bytes]:
    files = {}
    for id_, seat, result in finals:
        if isinstance(export, moodle.Worksheet):
            name = moodle.feedback_name(seat, f"{assignment}-feedback.html")
            files[name] = as_page(result, assignment, id_)
        elif own := canvas.feedback_name(seat, result.file, matches.sent[id_]):
            files[own] = as_notebook(result, assignment, id_)
        else:
            lines.append(
                f"Send {id_} their page from the feedback folder. Canvas takes feedback only "
                "under the name of a file in their latest submission, and that has no notebook."
            )
    return files
