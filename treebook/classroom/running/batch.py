"""Decide whose notebooks to run, run them, and enter the results."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from treebook.classroom.handing_out.stamp import Stamp
from treebook.classroom.handing_out.variants import digest
from treebook.classroom.masters import Master
from treebook.classroom.matching.choice import File, Matches
from treebook.classroom.reading.submission import read_submission
from treebook.classroom.reading.uploads import Unreadable
from treebook.classroom.running.merge import merge, merge_again
from treebook.classroom.running.runner import Job, Limits, run_all
from treebook.classroom.running.stoppages import note_stoppages
from treebook.classroom.storing.course import Course, Record


class Batch:
    def __init__(
        self, master: Master, course: Course, matches: Matches, limits: Limits, again: list[str]
    ) -> None:
        self.master, self.course, self.matches = master, course, matches
        self.limits, self.again = limits, again
        self.in_hand: dict[str, Record] = {}
        self.up_to_date: set[str] = set()  # whose result rests on today's master
        self.seen = self.unchanged = 0

    def run(self, ids: list[str]) -> None:
        print(f"Found files for {len(self.matches.chosen)} of {len(ids)} students.", flush=True)
        self._run((job for id_ in ids for job in self._prepare(id_)), self._finish)
        others = [id_ for id_ in ids if id_ not in self.up_to_date]
        self._run((job for id_ in others for job in self._renew(id_)), self._finish_renewal)
        if self.unchanged:
            print(f"Kept the earlier run of {self.unchanged}.")

    def _run(self, jobs: Iterator[Job], finish: Callable[[str, Record], None]) -> None:
        with closing(run_all(jobs, self.limits)) as finished:
            for job in finished:
                note_stoppages(job.notebook)
                self.course.enter(job.student_id, job.notebook, has_run=job.status == "graded")
                begun = self.in_hand.pop(job.student_id)
                notes = [job.note, *begun.notes] if job.note else begun.notes
                inputs = self._inputs(begun.inputs, job.status)
                finish(job.student_id, Record(job.status, begun.file, notes, inputs))

    def _renew(self, id_: str) -> Iterator[Job]:
        """A job for work that an earlier run took, if the master has changed since."""
        earlier, stored = self.course.record(id_), self.course.notebook(id_)
        if earlier is None or stored is None or earlier.status == "unreadable":
            return
        stamp = Stamp(**stored.metadata.treebook)
        if stamp != self.master.stamp(stamp.student_id):  # this run has another phrase
            return
        if notebook := merge_again(self.master.key(stamp.student_id, stamp.language), stored):
            notes = earlier.notes if earlier.status == "graded" else earlier.notes[1:]
            self.in_hand[id_] = replace(earlier, notes=notes)
            self.course.keep(id_, replace(earlier, inputs=""))
            yield Job(id_, notebook)

    def _prepare(self, id_: str) -> Iterator[Job]:
        """The student's job, if there is anything to run."""
        file, earlier = self.matches.chosen.get(id_), self.course.record(id_)
        past = self.course.past(id_)
        if file is None:
            if id_ in self.again and id_ not in self.matches.disputed:
                self.course.keep(id_, None)
                past.work, past.modified, past.replaced, past.doubts = "", [], [], []
            elif earlier:
                self.matches.notes[id_].append("No file this time: this is the earlier result.")
            return

        has_result = earlier is not None and earlier.status != "unreadable"
        name, submission = file.upload.name, read_submission(file.upload, self.master.name)
        try:
            if problem := file.problem or submission.problem:
                raise Unreadable(problem)
            key = self.master.key(file.issued_to or id_, file.language)
            notebook, notes = merge(key, submission.cells, file.is_borrowed)
        except Unreadable as error:
            if has_result:
                self._pass_over(id_, file, f"It {error}. {file.doubt}".strip())
            else:
                past.doubts = [file.doubt] if file.doubt else []
                self._finish(id_, Record("unreadable", name, [f"The file {error}."], ""))
            return

        inputs = digest(notebook, name, notes)
        if earlier and id_ not in self.again:
            if has_result and past.is_newer_than(file, earlier.file, earlier.notes):
                reason = f"The work that stands is newer, or was chosen. {_choose(id_)}"
                return self._pass_over(id_, file, reason)
            is_settled = not self._deserves_another_try(id_, earlier)
            if is_settled and earlier.inputs == self._inputs(inputs, earlier.status):
                self._take(id_)
                return self._leave()
            if self.again and not file.is_chosen:
                self.matches.notes[id_].append("Not run again this time, because of --student.")
                return self._leave()
        self.in_hand[id_] = Record("", name, notes, inputs)
        self.course.keep(id_, earlier and replace(earlier, inputs=""))
        yield Job(id_, notebook)

    def _deserves_another_try(self, id_: str, earlier: Record) -> bool:
        """A crash may have been the machine's doing, so it stands only once a person has marked."""
        if earlier.status != "crashed" or self.again:
            return False
        return any(grade.manual_score is None for grade in self.course.marks(id_).grades)

    def _pass_over(self, id_: str, file: File, reason: str) -> None:
        self.matches.left_out.append((file.upload.name, id_, f"{reason} The earlier result stays."))
        events = self.course.past(id_).events
        if (note := f"{file.upload.name} was not graded. {reason}") not in events:
            events.append(note)
        self._leave()

    def _leave(self) -> None:
        self.seen += 1
        self.unchanged += 1

    def _inputs(self, inputs: str, status: str) -> str:
        """A notebook that met a limit is run again when the limits change."""
        limits = [float(self.limits.seconds), self.limits.megabytes]
        return inputs if status == "graded" else digest(inputs, limits)

    def _take(self, id_: str) -> None:
        past, file = self.course.past(id_), self.matches.chosen[id_]
        self.up_to_date.add(id_)
        if file.work != past.work:
            passed_over = f"{file.upload.name} was not graded."
            past.events = [event for event in past.events if not event.startswith(passed_over)]
        past.take(file)

    def _finish(self, id_: str, record: Record) -> None:
        self.course.keep(id_, record)
        if record.status != "unreadable":
            self._take(id_)
            self.course.history.save()
        self.seen += 1
        print(f"[{self.seen}/{len(self.matches.chosen)}] {id_}: {record.status}", flush=True)

    def _finish_renewal(self, id_: str, record: Record) -> None:
        self.course.keep(id_, replace(record, inputs=""))
        print(f"The master has changed, so {id_}'s earlier work was run again.", flush=True)


def _choose(id_: str) -> str:
    return f'To grade this file instead, add --student "{id_}".'
