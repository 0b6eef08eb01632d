"""Make each chapter's link to its own notebook work on the site."""

import json
from pathlib import Path
from typing import Any


def offer_notebook(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    link = f'<a href="{Path(page).name}.ipynb" download>'
    if link not in context.get("body", ""):
        return
    copy = f"_sources/{context['sourcename']}"  # where Sphinx puts it
    address = context["pathto"](copy, True)
    context["body"] = context["body"].replace(link, f'<a href="{address}" download>')

    # A page opened from the disk may not download a file, but it may load a script that holds one.
    text = Path(app.env.doc2path(page)).read_text(encoding="utf-8")
    script = Path(app.outdir, f"{copy}.js")
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"document.currentScript.save({json.dumps(text)});\n", encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", offer_notebook)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
