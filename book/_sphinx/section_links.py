"""Let the site follow links to sections that are spelt as JupyterLab needs them.

JupyterLab knows a heading as `#Held-out-Gini`, and MyST knows it as `#held-out-gini`.
"""

from typing import Any

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from myst_parser.mdit_to_docutils.transforms import ResolveAnchorIds
from sphinx.addnodes import pending_xref
from sphinx.transforms import SphinxTransform


class RespellSections(SphinxTransform):
    default_priority = ResolveAnchorIds.default_priority - 1

    def apply(self, **options: Any) -> None:
        for link in self.document.findall(pending_xref):  # to another page
            if link.get("reftargetid"):
                link["reftargetid"] = default_slugify(link["reftargetid"])
        for reference in self.document.findall(nodes.reference):  # within this page
            if reference.get("id_link"):
                reference["refuri"] = "#" + default_slugify(reference["refuri"])


def setup(app: Any) -> dict[str, bool]:
    app.add_transform(RespellSections)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
