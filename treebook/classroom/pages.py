"""Fill in the HTML templates. Every value is escaped unless a template says otherwise."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(
    loader=PackageLoader("treebook.classroom"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode("utf-8", "replace")
