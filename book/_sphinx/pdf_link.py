"""Link the PDF from the sidebar, if `treebook build` says that it will print one."""

import os
from typing import Any


def name_pdf(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    context["book_pdf"] = os.environ.get("TREEBOOK_PDF")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", name_pdf, priority=100)  # before the theme drops empty parts
    return {"parallel_read_safe": True, "parallel_write_safe": True}
