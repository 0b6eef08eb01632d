"""Fill in the HTML templates. Every value is escaped unless a template says otherwise."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from treebook.language import _
from treekit.language import current_language

TEMPLATES = Environment(
    loader=PackageLoader("treebook.classroom.writing"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def render(template: str, **values: Any) -> bytes:
    values |= {"_": _, "language": current_language()}
    return TEMPLATES.get_template(template).render(values).encode("utf-8", "replace")
