"""The grades and the feedback, in the form that Moodle or Canvas takes back."""

from treebook.classroom.feedback import as_notebook, as_page
from treebook.classroom.history import History
from treebook.classroom.masters import Master
from treebook.classroom.matching import Matches
from treebook.classroom.platforms import canvas, moodle
from treebook.classroom.platforms.export import Column, Export, NoColumn, Seat, points
from treebook.classroom.results import Result
from treebook.classroom.roster import Roster
from treebook.classroom.sheets import as_csv, as_zip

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
    finals = [
        (s.id, s.seat, r) for s in roster.students if s.seat and (r := results[s.id]).is_final
    ]
    feedback, lines = _feedback(export, master.name, finals, matches)
    files = {archive: as_zip(feedback)}
    try:
        column = export.column(chosen or history.column, master.name, master.title)
    except NoColumn as error:
        return files, [*lines, f"Warning: {sheet} was not written. {error}"]
    if isinstance(export, canvas.Gradebook):
        history.column = export.assignments[column.name][2]

    scores = _scores(export, column, finals, lines)
    files[sheet] = as_csv(export.import_rows(column, scores), plain=["-"])
    ours = next(iter(results.values())).max_score
    if column.maximum not in (None, ours):
        lines.append(
            f"Warning: the maximum is {column.maximum:g} in {system} and {ours:g} here, and scores "
            f"are not rescaled. Set it to {ours:g} there before you import, unless you mean it."
        )
    count = f"{len(scores)} of {len(results)} students, for the column {column.name!r}"
    steps = f"Import it, and then upload {archive}." if scores else "There is nothing to send yet."
    return files, [*lines, f"For {system}: {sheet} has the final grades of {count}. {steps}"]


def _scores(
    export: Export, column: Column, finals: Finals, lines: list[str]
) -> list[tuple[Seat, float]]:
    scores = []
    for id_, seat, result in finals:
        score, there = result.score() or 0.0, seat.row[column.name]
        if reason := export.refusal(seat, column, score):
            lines.append(f"Not sent: {id_}'s {score:g}, because {reason}.")
            continue
        if there and points(there) != round(score, 2):
            lines.append(f"The import changes {id_} from {there} in {export.system} to {score:g}.")
        scores.append((seat, score))
    return scores


def _feedback(
    export: Export, assignment: str, finals: Finals, matches: Matches
) -> tuple[dict[str, bytes], list[str]]:
    files, lines = {}, []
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
    return files, lines
