"""Name the parts that end a chapter, for the stylesheets. They are known by place, in any language.

A section with a solution is an exercise. The section before the exercises is the summary, and its
paragraph that begins in bold gives its limits.
"""

from typing import Any

from docutils import nodes


def name_endings(app: Any, tree: Any, page: str) -> None:
    for section in tree.findall(nodes.section):
        exercises = [child for child in section.children if _is_exercise(child)]
        if not exercises:
            continue
        section["classes"].append("exercises")
        for exercise in exercises:
            exercise["classes"].append("exercise")
        section.extend(_take_closing_words(exercises[-1]))
        if isinstance(summary := section.previous_sibling(), nodes.section):
            summary["classes"].append("summary")
            for paragraph in filter(_begins_in_bold, summary.children):
                paragraph["classes"].append("limits")


def _is_exercise(node: Any) -> bool:
    return isinstance(node, nodes.section) and any(
        "tag_solution" in child.get("classes", []) for child in node.children
    )


def _take_closing_words(exercise: Any) -> list[Any]:
    """What follows the last solution's </details> closes the chapter, and not the exercise."""
    ends = [n for n, child in enumerate(exercise.children) if isinstance(child, nodes.raw)]
    closing = list(exercise.children[ends[-1] + 1 :]) if ends else []
    for child in closing:
        exercise.remove(child)
    return closing


def _begins_in_bold(node: Any) -> bool:
    bold = node.next_node(nodes.strong) if isinstance(node, nodes.paragraph) else None
    return bold is not None and node.astext().startswith(bold.astext())


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-resolved", name_endings)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
