"""Explain the SyntaxError that comes of typing code with a Japanese input method switched on."""

import re
import unicodedata

from treebook.language import _

# Of an error in a graded notebook only the message is kept, so the character is read from that.
INVALID = re.compile(r"invalid (?:non-printable )?character (?:'.' \()?U\+([0-9A-F]{4,5})")
MINUS = "−"  # which some input methods give for -, though Unicode does not call it wide


def full_width_advice(error: str) -> str:
    """What to do, if Python's message `error` is about a full-width character."""
    if not (found := INVALID.search(error)):
        return ""
    character = chr(int(found[1], 16))
    if unicodedata.east_asian_width(character) not in ("F", "W") and character != MINUS:
        return ""
    if character.isspace():
        return _("The code has a full-width space. Python needs an ordinary, half-width one.")
    return _(
        "The code has the full-width character {character}. Type digits and signs in half-width.",
        character=character,
    )
