"""From a folder or zip of submissions to grades and feedback: the steps, in their order."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from treebook.classroom.handing_out.stamp import Stamp
from treebook.classroom.masters import Master
from treebook.classroom.matching.choice import Matches, match
from treebook.classroom.reading.roster import Roster, read_roster
from treebook.classroom.reading.uploads import open_uploads
from treebook.classroom.reporting.report import report
from treebook.classroom.reporting.results import result_of
from treebook.classroom.running.batch import Batch
from treebook.classroom.running.runner import Limits
from treebook.classroom.storing import identities
from treebook.classroom.storing.course import Course, check_folder, history_in, open_course
from treebook.classroom.storing.history import Past
from treebook.sources import assignments_folder, languages_of
from treekit.language import ENGLISH

OTHER_PHRASE = "was handed out with another --variant phrase than this run's"


def grade(
    master: Master,
    source: Path,
    roster_file: Path,
    out: Path,
    limits: Limits,
    again: list[str],
    column: str = "",
    choices: Collection[str] = (),
) -> None:
    """Grade what is new or changed, or else the students in `again`, and write the results."""
    roster = read_roster(roster_file)
    check_folder(out, master.name)
    history = history_in(out)
    roster = identities.with_former_ids(history, roster)
    if unknown := [id_ for id_ in again if not roster.find(id_)]:
        raise ValueError(f"The ID {unknown[0]!r} is not in {roster_file.name}.")
    again = [student.id for student in map(roster.find, again) if student]
    masters = assignments_folder(Path.cwd()), *languages_of(master.name).values()
    limits = replace(limits, private=(*masters, source, roster_file, out))

    with open_uploads(source, ignore=[out, roster_file]) as uploads:
        if not uploads:
            raise ValueError(f"There are no files in {source}.")
        earlier_choices = {past.choice for past in history.students.values()}
        matches = match(uploads, roster, master.name, choices, earlier_choices)
        matches.remarks += identities.check_numbers(history, roster)
        for id_, reason in identities.disputes(history, roster, confirmed=again).items():
            matches.hold_back(id_, reason)
        strangers = _with_other_phrase(master, roster, matches)
        if strangers and len(strangers) == len(_stamps(matches)):
            raise ValueError(
                f"Every notebook {OTHER_PHRASE}, so nothing was graded. "
                "Give --variant exactly as `treebook assign` had it, in quotes, capitals included."
            )
        for stamp in _stamps(matches).values():
            master.load(stamp.language)  # a faulty translation stops the run before it begins
        with open_course(out, master.name, master.key("example", ENGLISH)) as course:
            _recall(course, roster, matches)
            for id_ in strangers:
                matches.chosen[id_] = replace(matches.chosen[id_], problem=OTHER_PHRASE)
            Batch(master, course, matches, limits, again).run([s.id for s in roster.students])
            report(master, course, roster, matches, out, column)


def _recall(course: Course, roster: Roster, matches: Matches) -> None:
    """Find each student's earlier work. Note first any result that the history lacks."""
    history = course.history
    for key in course.recorded():
        if key not in history.students:
            history.pages.append(key)
            history.students[key] = Past()
            history.students[key].told = result_of(course, key).standing()
    course.keys = identities.keys_for(history, roster, matches.disputed)
    history.save()


def _stamps(matches: Matches) -> dict[str, Stamp]:
    return {id_: f.stamp for id_, f in matches.chosen.items() if f.stamp and not f.problem}


def _with_other_phrase(master: Master, roster: Roster, matches: Matches) -> list[str]:
    """Whose notebooks have numbers that this course gave to nobody. A classmate's get a note."""
    odd = {
        id_: stamp.numbers
        for id_, stamp in _stamps(matches).items()
        if stamp.numbers != master.stamp(stamp.student_id).numbers
    }
    owners = {master.stamp(id_).numbers: s.id for id_, s in roster.by_id.items()} if odd else {}
    for id_, numbers in odd.items():
        if owners.get(numbers, id_) != id_:
            file = matches.chosen[id_]
            doubt = f"{file.doubt} It has the numbers handed out to {owners[numbers]}."
            matches.chosen[id_] = replace(file, doubt=doubt.strip(), is_borrowed=True)
    return [id_ for id_, numbers in odd.items() if numbers not in owners]
