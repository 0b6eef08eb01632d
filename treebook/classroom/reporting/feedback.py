"""What a student is told: as a page, and as a notebook where a page cannot be sent.

Of the notes it shows only why there is no score. The others can name other students.
"""

import re
from collections.abc import Callable
from html import escape

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from treebook.classroom.reporting.comments import as_html
from treebook.classroom.reporting.results import Part, Result
from treebook.classroom.writing.pages import render
from treebook.language import _
from treekit.language import N_, using_language

DOLLAR = "<span>&#36;</span>"  # which opens no formula
# The notes are stored in English, so a page in another language says this as well.
REASONS = {
    "missing": N_("No file of yours was found."),
    "unreadable": N_("Your file could not be read as this assignment."),
    "timed_out": N_("Your notebook did not finish in time."),
    "crashed": N_("Your notebook stopped before its end."),
}


def as_page(result: Result, assignment: str, student_id: str) -> bytes:
    with using_language(result.language):
        return render(
            "feedback.html",
            result=result,
            title=_title(assignment, student_id),
            total=_total(result),
            reasons=REASONS,
            heading=_heading,
            as_html=as_html,
            with_code=_with_code,
        )


def as_notebook(result: Result, assignment: str, student_id: str) -> bytes:
    """A final result. Canvas gives the file the name of the student's own notebook."""
    with using_language(result.language):
        texts = _texts(result, _title(assignment, _literal(student_id)))
    cells = [new_markdown_cell(text, id=f"part-{number}") for number, text in enumerate(texts)]
    return str(nbformat.writes(new_notebook(cells=cells))).encode("utf-8", "replace")


def _title(assignment: str, student: str) -> str:
    return _("{assignment}: feedback for {student}", assignment=assignment, student=student)


def _total(result: Result) -> str:
    return _("{score:g} of {points:g} points", score=result.score() or 0, points=result.max_score)


def _heading(part: Part) -> str:
    return _("{title}: {points}", title=part.title, points=part.points_given)


def _texts(result: Result, title: str) -> list[str]:
    """The Markdown of each cell."""
    summary = _(
        "**{points}.** This file is your feedback. "
        "It has your notebook's name, so do not save it over your work.",
        points=_total(result),
    )
    columns = " | ".join([_("Part"), _("Points")])
    rows = "\n".join(f"| {part.title} | {part.points_given} |" for part in result.parts)
    texts = [f"# {title}\n\n{summary}\n\n| {columns} |\n|---|---|\n{rows}"]
    says = _("The marker says:")
    for part in result.parts:
        fence = "`" * max(len(run) + 1 for run in ["``", *re.findall("`+", part.answer)])
        blocks = [f"{fence}python\n{part.answer}\n{fence}\n\n{_quote(m)}" for m in part.messages]
        blocks += [f"**{says}**\n\n{_comment(comment)}" for comment in part.comments]
        if blocks:
            texts.append("\n\n".join([f"## {_heading(part)}", *blocks]))
    return texts


def _literal(text: str) -> str:
    """Text that neither Markdown, HTML nor the maths renderer takes for its own."""
    text = re.sub(r"[\\`*_\[\]<>&#|~]", lambda found: f"&#{ord(found[0])};", text)
    return text.replace("$", DOLLAR)


def _comment(text: str) -> str:
    """On one line, since a blank line would end the HTML, and the rest be read as Markdown."""
    html = as_html(text).strip().replace("\n", "&#10;").replace("$", DOLLAR)
    return f"<blockquote>{html}</blockquote>"


def _quote(text: str) -> str:
    return "> " + "<br>".join(_with_code(line, _literal) for line in text.splitlines())


def _with_code(message: str, literal: Callable[[str], str] = escape) -> str:
    """As HTML, in which a name between backticks is code, and all else is only text."""
    pieces = map(literal, re.split(r"`([^`\n]+)`", message))
    return "".join(f"<code>{text}</code>" if n % 2 else text for n, text in enumerate(pieces))
