"""How people write numbers, dates, totals and the lack of a value."""

import re

MISSING = frozenset(("", "?", "NA", "N/A", "n/a", "N/a", "NaN", "nan", "NULL", "null", "<NA>")) | {
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#ERROR!"),  # all a spreadsheet's errors
}
# In a column of text these can be real answers, so they count only among numbers and dates.
MISSING_NUMBER = frozenset(("-", "--", "–", "—", "－", ".", "None", "none", "na", "n.a.", "NAN"))

_TOTALS = "total|totals|grand total|subtotal|sub-total|summe|gesamt|合計|総計|小計"
TOTAL = re.compile(rf"({_TOTALS}):?", re.IGNORECASE)
SUMMARY = re.compile(rf"({_TOTALS}|sum|mean|average|計|平均) ?([:：]|\(.*\))?", re.IGNORECASE)


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = (
        rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    )
    digits = rf"(?:{grouped}|\d+)(?:{decimal}\d*)?|{decimal}\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?\d+)?", re.ASCII)


NUMBER = {".": _number(r"\.", ","), ",": _number(",", r"\.")}  # by decimal mark
UNIT = re.compile(r"(?<![\d.,])[$€£¥] ?| ?[$€£¥%円](?=[-)]?$)")
_TIME = r"(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z|[-+]\d\d:?\d\d)?)?"
YEAR_FIRST = re.compile(rf"\d{{4}}[-/.年](?:0?\d|1[0-2])[-/.月]\d\d?日?{_TIME}", re.ASCII)
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})", re.ASCII)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
NAMED_MONTH = re.compile(
    rf"(?:\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? )\d{{4}}{_TIME}", re.ASCII | re.IGNORECASE
)
_PLAIN = str.maketrans(
    "０１２３４５６７８９．，－−▲△＋％￥\xa0\u202f\u2009’", "0123456789.,----+%¥   '"
)


def plain(cell: str) -> str:
    """A number without its currency or per cent sign, in ASCII, and with its minus in front."""
    cell = UNIT.sub("", cell.translate(_PLAIN), count=1)
    if cell[-1:] == "-":
        return f"-{cell[:-1]}"
    return f"-{cell[1:-1]}" if cell[:1] == "(" and cell[-1:] == ")" else cell


def unit_of(cell: str) -> str:
    return "".join(UNIT.findall(cell.translate(_PLAIN))).strip()


def is_number(cell: str, decimal: str) -> bool:
    return bool(NUMBER[decimal].fullmatch(cell) or NUMBER[decimal].fullmatch(plain(cell)))


def is_date(cell: str) -> bool:
    return bool(
        YEAR_FIRST.fullmatch(cell) or YEAR_LAST.fullmatch(cell) or NAMED_MONTH.fullmatch(cell)
    )


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, however it is written."""
    return is_number(cell, ".") or is_number(cell, ",") or is_date(cell)


def are_years(cells: list[str]) -> bool:
    """Whether the whole numbers among `cells` are rising years, as in a header."""
    counted = [cell for cell in cells if cell.isdecimal()]
    is_rising = len(counted) > 1 and counted == sorted(set(counted))
    return is_rising and all(len(year) == 4 and "1800" < year < "2200" for year in counted)


def is_missing(cell: str) -> bool:
    return cell in MISSING or cell in MISSING_NUMBER
