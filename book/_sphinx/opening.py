"""Give the first page, and no other, the files of its figure."""

from typing import Any


def add_opening(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if page == app.config.root_doc:
        app.add_css_file("opening/opening.css", priority=900)
        app.add_js_file("opening/shares.js")
        app.add_js_file("opening/opening.js")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", add_opening)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
