"""`read_table` on workbooks. Any warning that a test does not expect fails it."""

import datetime
import re
import zipfile

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook
from pandas.testing import assert_frame_equal

from helpers.datasets import TITANIC
from treekit import read_table
from treekit.tables import files

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [["id", "fare"], [1, 7.25], [2, 8.5], [3, 9]]


@pytest.fixture
def save(tmp_path):
    def save(rows, formats=(), **other_sheets):
        book = Workbook()
        for name, lines in {"Sheet": rows, **other_sheets}.items():
            sheet = book[name] if name in book else book.create_sheet(name)
            for line in lines:
                sheet.append(line)
        for cell, shown in dict(formats).items():
            book["Sheet"][cell].number_format = shown
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return save


def rewrite(file, old, new):
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(re.search(old, part) for part in parts.values())
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(old, new, part))


def test_titanic_under_a_title_and_off_the_corner(tmp_path):
    file = tmp_path / "train.xlsx"
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        pd.read_csv(TITANIC).to_excel(writer, index=False, startrow=3, startcol=1)
        writer.sheets["Sheet1"]["A1"] = "Passengers\nof the Titanic"
    assert_frame_equal(read_table(file), read_table(TITANIC))


def test_kinds_of_cell(save):
    day = datetime.datetime(2024, 2, 1)
    rows = [["day", "paid", "fare"], [day, True, "#DIV/0!"], [day.replace(hour=9), False, 1.234]]
    table = read_table(save(rows))
    assert table["day"].tolist() == [day, day.replace(hour=9)]
    assert table["paid"].tolist() == [True, False]
    assert table["fare"].fillna(-1).tolist() == [-1, 1.234]


def test_text_keeps_the_zeros_that_the_sheet_shows(save):
    rows = [["ID", "name"], [7, "NA"], [7.0, None], [12, " b "], [600001, "c"], ["007", "d"]]
    file = save(rows, formats={"A4": "0000", "A5": "000\\-0000"})
    assert read_table(file, text=True, required=["id"]).to_dict("list") == {
        "id": ["7", "7", "0012", "060-0001", "007"],
        "name": ["NA", "", "b", "c", "d"],
    }


def test_a_warning_names_the_sheets_row(save):
    rows = [["Two\nlines"], [], ["id", "fare\n(£)"], *ROWS[1:], [4, "free"]]
    with pytest.warns(UserWarning, match=r"'fare \(£\)'.*'free' on row 7"):
        read_table(save(rows))


def test_a_formula_gives_its_saved_result_or_a_warning(save):
    file = save([*ROWS, [4, "=B2*2"]])
    with pytest.warns(UserWarning, match="No result is saved.*B5"):
        read_table(file)
    rewrite(file, b"<v ?/>|<v></v>", b"<v>14.5</v>")
    assert read_table(file)["fare"][3] == 14.5


def test_a_merged_cell_belongs_to_each_of_its_rows(save):
    file = save([["Fares"], ["n", "site"], [1, "north"], [2], [3, "south"], [4], [5]])
    book = load_workbook(file)
    for span in "A1:B1", "B3:B4", "B5:B6", "D20:D30":
        book.active.merge_cells(span)
    book.save(file)
    assert read_table(file)["site"].fillna("").tolist() == [*["north"] * 2, *["south"] * 2, ""]


def test_sheets(save):
    assert read_table(save([["A cover page"]], Data=ROWS)).shape == (3, 2)
    file = save(ROWS, Other=ROWS[:3])
    with pytest.warns(UserWarning, match='pass sheet="Other"'):
        assert len(read_table(file)) == 3
    assert len(read_table(file, sheet="other")) == 2
    with pytest.raises(ValueError, match="no sheet 'Otter'. Did you mean 'Other'"):
        read_table(file, sheet="Otter")


def test_a_wrongly_recorded_size_loses_nothing(save):
    file = save(ROWS)
    rewrite(file, b'ref="A1:B4"', b'ref="A1:A2"')
    assert read_table(file).shape == (3, 2)


def test_an_empty_cell_in_the_sheets_last_column_is_not_a_column(save):
    assert read_table(save(ROWS, formats={"XFD2": "0.0", "XFD3": "0.0"})).shape == (3, 2)


def test_refusals(save, monkeypatch):
    with pytest.raises(ValueError, match="no rows"):
        read_table(save([]))
    with pytest.raises(ValueError, match="2,001 columns"):
        read_table(save([["x"] * 2001] * 2))
    file = save(ROWS)
    rewrite(file, b"</sheetData>", b"")
    with pytest.raises(ValueError, match="damaged"):
        read_table(file)
    file = save(ROWS * 500)
    monkeypatch.setattr(files, "MAX_BYTES", 2 * file.stat().st_size)
    with pytest.raises(ValueError, match="unpacked"):
        read_table(file)
