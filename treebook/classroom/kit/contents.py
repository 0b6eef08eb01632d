"""The instructor's guide, slides and worksheets, from the sources in `assignments/`."""

import re
from html import escape
from pathlib import Path

import nbformat
from nbconvert.filters import markdown2html

from treebook.classroom.kit.slides import as_powerpoint
from treebook.classroom.writing.pages import render
from treebook.sources import assignments_folder, fill_folder, require_empty
from treekit.language import ENGLISH, using_language


def write_kit(out: Path, language: str = ENGLISH) -> str:
    """Write it, and name the page to read first. A translation has a plan, but no guide."""
    require_empty(out)
    english = assignments_folder(Path.cwd())
    source = english if language == ENGLISH else english / language
    if not source.is_dir():
        raise ValueError(f"There is no class in the language {language!r}: {source} is missing.")
    guides = sorted(english.glob("*.md"), key=lambda p: (p.stem != "README", p))
    files = {guide.name: guide.read_bytes() for guide in guides} | {"guide.html": _guide(guides)}
    with using_language(language):
        files["slides.pptx"] = as_powerpoint(nbformat.read(source / "slides.ipynb", 4))
        for path in source.glob("worksheet*.ipynb"):
            sheet = nbformat.read(path, 4)
            files[f"{path.stem}.html"] = _worksheet(sheet, with_key=False)
            files[f"{path.stem}-key.html"] = _worksheet(sheet, with_key=True)
        if language != ENGLISH:
            files["plan.html"] = _plan(source / "plan.md")
    fill_folder(out, files)
    return "guide.html" if language == ENGLISH else "plan.html"


def _plan(source: Path) -> bytes:
    """Its links to the English pages lead into the guide."""
    html = markdown2html(source.read_text(encoding="utf-8-sig"))
    html = re.sub(r'href="\.\./\w+\.md#', 'href="guide.html#', html)
    html = re.sub(r'href="\.\./(\w+)\.md"', r'href="guide.html#page-\1"', html)
    return render("guide.html", pages={"plan": html})


def _guide(sources: list[Path]) -> bytes:
    """The Markdown pages as one page to read or print, with their links leading within it."""
    pages = {}
    for path in sources:
        html = markdown2html(path.read_text(encoding="utf-8-sig"))
        html = re.sub(r'(?<=<h\d id=")[^"]*', lambda id_: _anchor(id_[0]), html)
        html = re.sub(r'href="\w+\.md#', 'href="#', html)
        pages[path.stem] = re.sub(r'href="(\w+)\.md"', r'href="#page-\1"', html)
    return render("guide.html", pages=pages)


def _anchor(heading: str) -> str:
    """As GitHub spells it, for which the pages' links are written."""
    return re.sub(r"[^\w-]", "", heading.lower())


def _worksheet(notebook: nbformat.NotebookNode, with_key: bool) -> bytes:
    """The text and the outputs, without code. Cells tagged `key` are the answers."""
    blocks = []
    for cell in notebook.cells:
        is_key = "key" in cell.metadata.get("tags", [])
        html = markdown2html(cell.source) if cell.cell_type == "markdown" else ""
        for output in cell.get("outputs", []):
            data = output.get("data", {"text/plain": output.get("text", "")})
            html += data.get("text/html") or f"<pre>{escape(data['text/plain'])}</pre>"
        if with_key or not is_key:
            blocks.append((is_key, html))
    return render("worksheet.html", blocks=blocks, with_key=with_key)
