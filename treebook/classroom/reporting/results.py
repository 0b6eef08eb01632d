"""A student's result, from the gradebook: for a row of the grades, and for the feedback."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode

from treebook.checks._full_width import full_width_advice
from treebook.classroom.handing_out.stamp import language_of
from treebook.classroom.running.merge import is_borrowed
from treebook.classroom.running.stoppages import stoppage
from treebook.classroom.storing.course import Course, Record
from treebook.classroom.storing.history import Standing
from treebook.language import _
from treekit.language import ENGLISH, N_, using_language

COLUMNS = [
    "status",
    "score",
    "max_score",
    "note",
    "auto_score",
    "written_score",
    "to_mark",
    "file",
    "marker_comments",
]
HEADING = re.compile(r"^#+ (.*?)(?: \(\S+ points?\)|（[\d.]+点）)?$", re.MULTILINE)


@dataclass
class Part:
    """Something that carries points, and the work that it judges."""

    title: str
    points: float
    is_written: bool
    score: float | None = None  # None until someone has marked it
    extra: float = 0  # how much of that is extra credit
    is_stale: bool = False  # a person marked or commented before the work or its points changed
    is_held: bool = False  # its automatic mark does not count until a person confirms it
    stoppage: str = ""  # an error that may be why its check failed
    misfit: str = ""  # why the mark in the gradebook cannot count
    answer: str = ""
    messages: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    @property
    def points_given(self) -> str:
        if self.score is None:
            return _("not marked yet")
        return _("{score:g} of {points:g}", score=self.score, points=self.points)


@dataclass
class Result:
    status: str
    max_score: float
    notes: list[str]
    file: str = ""
    work: str = ""  # a digest of that file
    parts: list[Part] = field(default_factory=list)
    language: str = ENGLISH  # of the feedback
    is_borrowed: bool = False  # the notebook was handed out to someone else
    is_tied: bool = False  # another file has as good a claim, until a person chooses

    def score(self, is_written: bool | None = None) -> float | None:
        parts = [part for part in self.parts if is_written in (None, part.is_written)]
        scores = [part.score for part in parts if part.score is not None]
        return round(sum(scores), 6) if scores and self.status == "graded" else None

    @property
    def unmarked(self) -> int:
        return sum(part.score is None or part.is_stale or part.is_held for part in self.parts)

    @property
    def to_mark(self) -> int:
        return self.unmarked + self.is_tied

    @property
    def stoppages(self) -> list[str]:
        """A sentence for each error that keeps parts waiting."""
        titles = defaultdict(list)
        for part in self.parts:
            if part.is_held and part.stoppage:
                titles[part.stoppage].append(f"'{part.title}'")
        return [
            f"The student's code stopped with an error ({cause}), so a person must mark "
            f"{', '.join(parts)}."
            for cause, parts in titles.items()
        ]

    @property
    def is_final(self) -> bool:
        return self.status == "graded" and not self.to_mark

    def standing(self) -> Standing:
        scores = self.score(), self.score(is_written=False)
        return Standing(self.status, *scores, self.is_final, self.file, self.work)

    def row(self) -> list[object]:
        """The cells under `COLUMNS`."""
        notes = list(self.notes)
        if waiting := sum(part.points for part in self.parts if part.score is None):
            notes.append(f"{waiting:g} points are still to be marked by a person.")
        if extra := sum(part.extra for part in self.parts):
            notes.append(f"The score includes {extra:g} of extra credit.")
        if self.is_borrowed and any(part.is_held for part in self.parts):
            notes.append("It is someone else's notebook, so a person must mark its code too.")
        notes += self.stoppages
        notes += [f"'{p.title}' changed after it was marked." for p in self.parts if p.is_stale]
        notes += [f"'{p.title}' {p.misfit}" for p in self.parts if p.misfit]
        scores = self.score(is_written=False), self.score(is_written=True)
        row = self.status, self.score(), self.max_score, " ".join(notes), *scores, self.to_mark
        comments = "\n".join(f"{p.title}: {comment}" for p in self.parts for comment in p.comments)
        return [*row, self.file, comments]


def result_of(course: Course, student_id: str, language: str = ENGLISH) -> Result:
    """`language` is for a student who has no notebook that could be run."""
    max_score = course.book.find_assignment(course.assignment).max_score
    record = course.record(student_id) or Record("missing", "", ["No file was found."], "")
    past = course.past(student_id)
    result = Result(record.status, max_score, [*record.notes], record.file, past.work)
    notebook, result.language = course.notebook(student_id), language
    if notebook is None or record.status in ("missing", "unreadable"):
        return result
    result.language = language_of(notebook)
    result.is_borrowed, result.is_tied = is_borrowed(notebook), bool(past.tie)
    with using_language(result.language):
        result.parts = _parts(notebook, course, student_id)
    automatic = [part.score for part in result.parts if not part.is_written]
    if record.status != "graded" and None not in automatic:
        result.status = "graded"
        result.notes.append("Its code was marked by a person.")
    return result


def _parts(notebook: NotebookNode, course: Course, student_id: str) -> list[Part]:
    marks = course.marks(student_id)
    grades = {grade.name: grade for grade in marks.grades}
    comments = {comment.name: comment.manual_comment for comment in marks.comments}
    parts, title, answers = [], "", []
    for cell in notebook.cells:
        if (facts := cell.metadata.get("nbgrader")) is None:
            continue
        if facts.solution:
            answers.append(cell)
        elif cell.cell_type == "markdown":
            headings = HEADING.findall(cell.source)
            title = headings[-1].replace("`", "") if headings else title
        if not facts.grade:
            continue
        grade = grades[facts.grade_id]
        part = Part(title, grade.max_score, is_written=facts.solution, stoppage=stoppage(cell))
        if facts.points != part.points:
            part.misfit = "was run with other points. Grade again, with this student's --variant."
        elif (grade.manual_score or 0) > part.points:
            part.misfit = f"was marked {grade.manual_score:g}, and is now out of {part.points:g}."
        elif grade.manual_score is not None or grade.auto_score is not None:
            part.score = grade.score
            part.extra = grade.extra_credit or 0
            needs_a_person = is_borrowed(notebook) or bool(part.stoppage)
            part.is_held = grade.manual_score is None and needs_a_person
            part.is_stale = grade.needs_manual_grade and not part.is_held
        if not part.is_written and part.score is not None and part.score < part.points:
            part.answer = "\n\n".join(answer.source for answer in answers)
            part.messages = _errors([*answers, cell])[:1]
            if part.stoppage and part.stoppage not in "".join(part.messages):
                earlier = _("Before that, your code stopped: {error}", error=part.stoppage)
                part.messages = [f"{message}\n{earlier}" for message in part.messages]
            part.messages = [f"{full_width_advice(m)}\n{m}".lstrip("\n") for m in part.messages]
        part.comments = [c for a in answers if (c := comments[a.metadata.nbgrader.grade_id])]
        parts.append(part)
        answers = []
    return parts


def _errors(cells: list[NotebookNode]) -> list[str]:
    """Errors' messages alone. A traceback would quote the hidden tests."""
    special = {
        "NotYet": "{evalue}",
        "CannotRun": "{evalue}",
        "NotImplementedError": N_("`raise NotImplementedError()` is still there."),
        "NameError": N_(
            "{evalue}. Grading runs the cells from the top, so a cell above must set it."
        ),
    }
    return [
        _(special.get(output.ename, "{ename}: {evalue}"), **output)
        for cell in cells
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    ]
