"""A finished figure, which shows itself in a notebook and on the site."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape

PAGE_WIDTH, PHONE_WIDTH = 690, 340  # pixels in the site's text column


@dataclass(frozen=True, repr=False)
class Picture:
    """SVG text, a description for those who cannot see it, and its width on screen in pixels."""

    svg: str
    alt: str
    width: int
    min_width: int = 0  # on a narrower screen the figure scrolls instead of shrinking further
    # The site crops the title off the top, in the SVG's own units, and sets it as a caption.
    title: str = ""
    title_height: int = 0

    def __repr__(self) -> str:
        return self.alt

    def _repr_html_(self) -> str:
        # JupyterLab refuses bare SVG in an untrusted notebook, but it shows an <img>.
        data = b64encode(self.svg.encode("utf-8")).decode("ascii")
        return (
            '<div class="picture" style="overflow-x: auto" '
            f'data-title="{escape(self.title)}" data-title-height="{self.title_height}">'
            f'<img src="data:image/svg+xml;base64,{data}" alt="{escape(self.alt)}" '
            f'width="{self.width}" style="max-width: 100%; min-width: {self.min_width}px">'
            "</div>"
        )
