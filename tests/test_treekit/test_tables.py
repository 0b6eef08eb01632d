"""`read_table` on text files. Any warning that a test does not expect fails it."""

import csv
import gzip
import io
import pickle
import warnings
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from helpers.datasets import TITANIC
from treekit import read_table
from treekit.tables import MissingColumn, Option, Refusal, files

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "id,name,fare\n1,Ann,7.25\n2,Bob,8.5\n3,Cy,12\n4,Di,30\n"
VALUES = {"id": [1, 2, 3, 4], "name": ["Ann", "Bob", "Cy", "Di"], "fare": [7.25, 8.5, 12, 30]}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        file = tmp_path / "table.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(file, **options)

    return read


def values(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def column(*cells, separator=";"):
    """A file whose column x holds `cells`."""
    return f"key{separator}x\n" + "".join(f"k{separator}{cell}\n" for cell in cells)


def titanic_text(**options):
    return pd.read_csv(TITANIC).to_csv(index=False, **{"lineterminator": "\n"} | options)


WAYS = {
    "plain": lambda: titanic_text(),
    "bom": lambda: titanic_text().encode("utf-8-sig"),
    "utf-16 and tabs": lambda: titanic_text(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 without bom": lambda: titanic_text().encode("utf-16-be"),
    "cp932": lambda: f"タイタニック号\n{titanic_text()}".encode("cp932"),
    "cp1252": lambda: f"Passagers à bord\n{titanic_text(sep=';')}".encode("cp1252"),
    "decimal commas": lambda: titanic_text(sep=";", decimal=","),
    "quoted decimal commas": lambda: titanic_text(decimal=","),
    "all quoted": lambda: titanic_text(quoting=csv.QUOTE_ALL),
    "cr": lambda: titanic_text(lineterminator="\r"),
    "doubled line ends": lambda: titanic_text(lineterminator="\r\r\n"),
    "empty rows": lambda: titanic_text().replace("\n", "\n" + "," * 11 + "\n \n"),
    "trailing separators": lambda: titanic_text().replace("\n", ",,\n"),
    "spaces": lambda: titanic_text(sep="\t").replace("\t", " \t ").replace("\n", " \n "),
    "titles": lambda: f'Titanic, 1912\nSource: "Kaggle\n\n{titanic_text()}',
    "padded title": lambda: f"Titanic{',' * 11}\n{',' * 11}\n{titanic_text()}",
    "separator hint": lambda: f"sep=;\n{titanic_text(sep=';')}",
    **{gap: lambda gap=gap: titanic_text(na_rep=gap) for gap in ("?", "n/a", "#N/A", "#DIV/0!")},
}


@pytest.mark.parametrize("way", WAYS)
def test_titanic_reads_the_same_however_it_was_saved(read, way):
    expected = pd.read_csv(TITANIC)
    expected["Name"] = expected["Name"].str.strip()
    with pytest.warns(UserWarning, match=f'encoding="{way}"') if way[:2] == "cp" else nullcontext():
        assert_frame_equal(read(WAYS[way]()), expected)


WORDS = st.text("abc ,;\t|\"'\né", min_size=1, max_size=8).map(lambda word: f"w{word}z")
KINDS = [
    st.integers(-(10**12), 10**12),
    st.integers(-(10**6), 10**6).map(lambda cents: cents / 100) | st.none(),
    WORDS | st.none(),
    st.booleans(),
]


@settings(max_examples=150)
@given(
    data=st.data(),
    rows=st.integers(3, 12),
    kinds=st.lists(st.sampled_from(KINDS), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "A title\n", "A title\n\n"]),
    gap=st.sampled_from(["", "?", "n/a", "#REF!"]),
)
def test_round_trip(
    tmp_path_factory, data, rows, kinds, separator, decimal, end, encoding, title, gap
):
    warnings.filterwarnings("ignore", ".*(sum of the rows|Quotes join)")
    table = {"row": list(range(101, 101 + rows))}
    for letter, kind in zip("abcd", kinds, strict=False):
        table[f"field {letter}"] = data.draw(st.lists(kind, min_size=rows, max_size=rows))

    def written(cell):
        if isinstance(cell, float):
            return str(cell).replace(".", decimal)
        return gap if cell is None else cell

    text = io.StringIO()
    lines = [list(table), *(map(written, row) for row in zip(*table.values(), strict=True))]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(lines)
    file = tmp_path_factory.getbasetemp() / "round-trip.csv"
    file.write_bytes((title + text.getvalue()).replace("\n", end).encode(encoding))
    # One accent in a tiny file is too little to go on, and the warning says to name the encoding.
    assert values(read_table(file, encoding=encoding if encoding == "cp1252" else None)) == table


def test_a_cell_may_hold_separators_quotes_and_line_ends(read):
    with pytest.warns(UserWarning, match="lacking on line 6"):
        table = read('a,b,c\n1,"x,\n""y""",2\n3,"",4\n5,z,6\n7,w\n')
    assert values(table) == {
        "a": [1, 3, 5, 7],
        "b": ['x,\n"y"', None, "z", "w"],
        "c": [2, 4, 6, None],
    }


NAMES = {
    "cp932": ["山田太郎", "髙橋", "林", "﨑", "ﾔﾏﾀﾞ ﾀﾛｳ", "A組", "鈴木 一郎"],
    "cp1252": ["José", "Müller", "MÜLLER", "Åsa", "Renée", "O’Brien", "Größe", "Conceição"]
    + ["20 °C", "Émile", "5 µg or €"],
}
EACH_NAME = [(encoding, name) for encoding, names in NAMES.items() for name in names]


@pytest.mark.parametrize("encoding", NAMES)
def test_an_ordinary_windows_file_is_read_with_a_warning_that_names_its_encoding(read, encoding):
    content = "id,name\n" + "".join(f"{n},{name}\n" for n, name in enumerate(NAMES[encoding]))
    with pytest.warns(UserWarning, match=f'taken to be {encoding}.*encoding="{encoding}"') as said:
        table = read(content.replace("MÜLLER", "MÖLLER").encode(encoding))
    assert table["name"].tolist() == [name.replace("Ü", "Ö") for name in NAMES[encoding]]
    assert NAMES[encoding][0] in str(said[0].message)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp932", "年齢"), ("cp932", "林"), ("cp1252", "Größe"), ("cp1252", "Preis €")],
)
def test_one_word_above_many_numbers_is_read_right(read, encoding, name):
    content = f"{name},y\n" + "".join(f"{n},{n % 7}\n" for n in range(300))
    with pytest.warns(UserWarning, match=f"taken to be {encoding}"):
        assert list(read(content.encode(encoding))) == [name, "y"]


@pytest.mark.parametrize(("encoding", "name"), EACH_NAME)
def test_one_name_is_never_misread_in_silence(read, encoding, name):
    content = f"id,name\n1,{name}\n2,Bob\n"
    with pytest.warns(UserWarning, match="encoding="):
        read(content.encode(encoding))
    assert read(content.encode(encoding), encoding=encoding)["name"][0] == name
    for unicode in "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32":
        assert read(content.encode(unicode))["name"][0] == name


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1251", "Мария Иванова"), ("euc_jp", "山田太郎"), ("cp1250", "Łukasz")],
)
def test_another_encoding_is_reported_and_can_be_named(read, encoding, name):
    content = f"id,name\n1,{name}\n2,Bob\n".encode(encoding)
    with pytest.warns(UserWarning, match="another encoding if it is garbled"):
        read(content)
    assert read(content, encoding=encoding)["name"][0] == name


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "20"], [1234.5, 20]),
        (["1,234.5", "20"], [1234.5, 20]),
        (["1\xa0234,5", "−2"], [1234.5, -2]),
        (["$1,200.50", "($3)"], [1200.5, -3]),
        (["50%", "12.5%"], [0.5, 0.125]),
        (["5%3", "1$2"], ["5%3", "1$2"]),
        (["１２", "-3"], [12, -3]),
        (["1.5", "-", "None"], [1.5, None, None]),
        (["None", "Mild", "-", "NA"], ["None", "Mild", "-", None]),
        (["007", "120"], ["007", "120"]),
        (["12345678901234567", "", "1"], ["12345678901234567", None, "1"]),
        (["12345678901234567", "1"], [12345678901234567, 1]),
        (["TRUE", "false", ""], [True, False, None]),
        (['5" pipe', '"Big" Jim', ' "a;b" '], ['5" pipe', '"Big" Jim', "a;b"]),
    ],
)
def test_spellings_of_values(read, cells, expected):
    assert values(read(column(*cells)))["x"] == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-12-31"],
        ["2024/2/1", "2024/12/31"],
        ["2024年2月1日", "2024年12月31日"],
        ["01/02/2024", "31/12/2024"],
        ["2/1/2024 12:00 AM", "12/31/2024"],
        ["01.02.2024", "31.12.2024"],
        ["1 Feb 2024", "December 31, 2024"],
    ],
)
def test_spellings_of_dates(read, cells):
    expected = [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-12-31"), None]
    assert values(read(column(*cells, "")))["x"] == expected


def test_a_rare_cell_deep_in_a_long_file_is_noticed(read):
    rows = [f"2024-01-01,{n % 7},{n % 90 + 10},n{n}" for n in range(30_000)]
    rows[20_002] = "2024,seven,05,n"
    with pytest.warns(UserWarning, match="'(seven|2024)' on line 20004"):
        table = read("a,b,c,d\n" + "\n".join(rows))
    assert np.flatnonzero(table["a"].isna()).tolist() == [20_002]
    assert np.flatnonzero(table["b"].isna()).tolist() == [20_002]
    assert table.loc[20_002, ["c", "d"]].tolist() == ["05", "n"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("fare\n", "fare\nno.,,GBP\n"), "units.*line 2"),
        (CLEAN.replace("fare\n", "fare\n,,(£)\n"), "units.*line 2"),
        (CLEAN + "Total,,57.75\n", "totals.*line 6"),
        (CLEAN + "\n,合計,57.75\n", "totals.*line 7"),
        (CLEAN + "\nSource: the purser\n", "note under the table.*line 7"),
        (CLEAN.replace("3,Cy", "id,name,fare\n3,Cy"), "repeat of the header.*line 4"),
        ("Saved,today\n" + CLEAN, "Line 1 was taken for a title"),
    ],
)
def test_a_row_that_is_not_data_is_left_out_with_a_warning(read, content, message):
    with pytest.warns(UserWarning, match=message) as caught:
        table = read(content)
    assert_frame_equal(table, read(CLEAN))
    assert [f"table.csv: {doubt}" for doubt in table.attrs["warnings"]] == [str(caught[0].message)]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("content", "message", "name", "expected"),
    [
        (CLEAN.replace("12", "free"), "'fare'.*'free' on line 4", "fare", [7.25, 8.5, None, 30]),
        (CLEAN.replace("7.25", "free"), "'free' on line 2", "fare", [None, 8.5, 12, 30]),
        (CLEAN.replace("12", "inf"), "'inf' on line 4", "fare", [7.25, 8.5, None, 30]),
        (CLEAN.replace("12", '"1,5"'), "'1,5' on line 4", "fare", ["7.25", "8.5", "1,5", "30"]),
        (column("<5", *range(40)), "'<5' on line 2", "x", ["<5", *map(str, range(40))]),
        (column("13/01/22", "14/01/22"), "day or the month", "x", ["13/01/22", "14/01/22"]),
        ("n,k\n1,a\n2,b\n\"n\", 'k',\n3,a\n", "repeat of the header.*line 4", "k", [*"aba"]),
        (CLEAN.replace(",12", ""), "lacking on line 4", "fare", [7.25, 8.5, None, 30]),
        (CLEAN + "10,,57.75\n", "Line 6 holds the sum", "id", [1, 2, 3, 4, 10]),
        (CLEAN.replace("Cy", "Subtotal"), "'Subtotal' on line 4", "id", [1, 2, 3, 4]),
        (CLEAN.replace("Cy", "ANN"), "'name'.*in case.*'Ann' and 'ANN'", "id", [1, 2, 3, 4]),
        (CLEAN.partition("\n")[2], "Line 1 looks like data", "column 1", [1, 2, 3, 4]),
        (CLEAN.replace("name", "id"), "two columns are named 'id'", "id (2)", VALUES["name"]),
        (CLEAN.replace("name", ""), "no name", "column 2", VALUES["name"]),
        ("s01,Ann\ns02,Bob\ns03,Cy\n", "Line 1.*may be data", "s01", ["s02", "s03"]),
        ("town,2023,2024\nA,5,6\nB,7,8\n", "Line 1.*may be data", "2023", [5, 7]),
        ("By,me\nOn,Monday\n\na,b\n1,2\n3,4\n5,6\n", "line 4 for the header", "a", [1, 3, 5]),
        ("a,b,c\nx,none given,none given\ny,1,2\nz,3,4\n", "on line 2", "a", ["x", "y", "z"]),
        ("id\ns1\ns2,Bob\nt\n", "several cells on line 3", "id", ["s1", "s2,Bob", "t"]),
        (column(">50K", ">50K.", "<=50K"), "full stop.*line", "x", [">50K", ">50K.", "<=50K"]),
        (column(5, "▲7", "△1.5"), "'▲7' on line 3.*negative", "x", [5, -7, -1.5]),
        (column("01.10", "15.10"), "'01.10' on line 2.*text=", "x", [1.1, 15.1]),
        (column("4.1E+17", 10**17 + 1), "every digit", "x", ["4.1E+17", str(10**17 + 1)]),
        (column("2024-13-01", "2024-01-13", "2024-01-13"), "13-01' on line 2", "key", ["k"] * 3),
        ('a,b\n"x,1\ny,2\nz",3\nw,4\n', "Quotes join lines 2 to 4", "b", [3, 4]),
        ("a,b\nx,y\nz,w\na,b\nu,v\n", "repeat of .*line 4|be data", "a", ["x", "z", "u"]),
        (("\ufeff" + CLEAN) * 2, "repeat of the header.*line 6", "id", [1, 2, 3, 4] * 2),
        ("a,b\nkg,m\nmean,top\n" + "1,2\n" * 6, "second header.*lines 2 and 3", "a", [1] * 6),
        ("Q1,Q2\nWhy?,How?\n" + "x,y\n" * 12, "Line 2 was kept", "Q1", ["Why?"] + ["x"] * 12),
        ("a,b,c\n\nx,2020,2021\n" + "y,1,2\n" * 12, "header_line=3", "b", [2020] + [1] * 12),
        ("Who,Rate,,,,\n,a,b,c,d,e\n" + "1,2,3,4,5,6\n" * 3, "header_line=1", "e", [6] * 3),
        ("a\tb\n" + "1   2\t3\n" * 3, "aligned with runs of spaces, as on line 2", "b", [3] * 3),
        ("a b\n1 2\n3 4\n", "one column", "a b", ["1 2", "3 4"]),
        (column(0, 1, "3+", 2, "3+"), "stays text", "x", ["0", "1", "3+", "2", "3+"]),
        (column("2024-02-28", "2024-02-30", "2024-02-28"), "02-30' on line 3", "key", ["k"] * 3),
        (column("5%", "7"), "units are mixed", "x", ["5%", "7"]),
        (column("$5", "€6"), "units are mixed", "x", ["$5", "€6"]),
        (column("1,234", "2,500"), "two ways", "x", [1.234, 2.5]),
        (column("1.234", "2.500"), "two ways", "x", [1.234, 2.5]),
        (column('"1,234"', 900, separator=","), "two ways", "x", [1234, 900]),
        (column("01/02/2024", "03/04/2024"), "day or the month", "x", ["01/02/2024", "03/04/2024"]),
    ],
)
def test_a_possible_misreading_is_named(read, content, message, name, expected):
    with pytest.warns(UserWarning, match=message):
        assert values(read(content))[name] == expected


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (column("1,234"), {"decimal": "."}, {"x": [1234]}),
        (column("1.234"), {"decimal": ","}, {"x": [1234]}),
        (column("01/02/2024"), {"day_first": False}, {"x": [pd.Timestamp("2024-01-02")]}),
        (column("NA", "EU", "-"), {"missing": ["-"]}, {"x": ["NA", "EU", None]}),
        (column(5, -999, ""), {"missing": "-999"}, {"x": [5, None, None]}),
        (column(5, "?", ""), {"text": ["X"]}, {"x": ["5", "?", ""]}),
        ("a b\n1 2\n", {"separator": " "}, {"a": [1], "b": [2]}),
        ("a,b\nc,d\n", {"header_line": False}, {"column 2": ["b", "d"]}),
        ("a,b\n5,6\n1,2\n", {"header_line": 2}, {"5": [1], "6": [2]}),
        (CLEAN.replace("8.5", "8,5"), {"skip_lines": [3]}, {"id": [1, 3, 4]}),
        (column(1, 2, 5) + "mean;4\n", {"skip_lines": []}, {"x": [1, 2, 5, 4]}),
    ],
)
def test_each_guess_can_be_overridden(read, content, options, expected):
    assert values(read(content, **options)[list(expected)]) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("price\n7,25\n8,5\n9\n", {"price": [7.25, 8.5, 9]}),
        ("Prices\n\nprice\n7\n8\n9\n", {"price": [7, 8, 9]}),
        ('name\nAnn\n"Bee, Bob"\nCy\n', {"name": ["Ann", "Bee, Bob", "Cy"]}),
        ("A list\na,b\n\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
        ("# saved, today\na,b\n1,2\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        (",a\n0,x\n1,y\n", {"column 1": [0, 1], "a": ["x", "y"]}),
        ("BMI,MZ\n1,2\n", {"BMI": [1], "MZ": [2]}),
        ("a,b\n" + "7" * 200_000 + ",1\n5,2\n", {"a": ["7" * 200_000, "5"], "b": [1, 2]}),
        ("a,b\n1,2,\n3,4,\n", {"a": [1, 3], "b": [2, 4]}),
        ("a, m;b, m\n1,5;2,5\n3,5;4,5\n", {"a, m": [1.5, 3.5], "b, m": [2.5, 4.5]}),
        ("a,b\n" + "x" * 200_000 + ",1\n", {"a": ["x" * 200_000], "b": [1]}),
    ],
    ids=lambda case: str(case)[:20],
)
def test_layouts(read, content, expected):
    assert values(read(content)) == expected


def test_a_minus_after_a_number_may_mean_a_little_under(read):
    with pytest.warns(UserWarning, match="'10-' on line 3 was read as a negative number"):
        assert values(read(column("9", "10-", "10")))["x"] == [9, -10, 10]


@pytest.mark.parametrize("kinds", [1, 3, 5])
def test_marks_among_whole_numbers_get_a_warning_however_many_kinds(read, kinds):
    cells = [["x", "…", "***", "(D)", "†"][n % kinds] if n % 4 == 3 else str(n) for n in range(100)]
    with pytest.warns(UserWarning, match="'x' holds numbers, but has .* so it stays text"):
        assert values(read(column(*cells)))["x"] == cells


def test_the_headers_line_is_kept(read):
    assert read("Fares\n\n" + CLEAN).attrs["header"] == "line 3"
    assert read("1,2\n3,4\n", header_line=False).attrs["header"] == ""


def test_parquet(read):
    pytest.importorskip("pyarrow")
    content = pd.DataFrame(VALUES).set_index("name").to_parquet()
    assert values(read(content)) == VALUES
    with pytest.raises(ValueError, match="Give no options"):
        read(content, decimal=",")
    with pytest.raises(ValueError, match="cannot be read as Parquet"):
        read(b"PAR1 and nothing more PAR1")


def test_parquet_has_the_same_limit_on_columns(read):
    pytest.importorskip("pyarrow")
    with pytest.raises(ValueError, match="2,001 columns"):
        read(pd.DataFrame(np.zeros((1, 2001))).add_prefix("x").to_parquet())


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz"])
def test_a_compressed_file(tmp_path, ending):
    pd.DataFrame(VALUES).to_csv(file := tmp_path / f"table.csv.{ending}", index=False)
    assert values(read_table(file)) == VALUES
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ValueError, match="cannot be unpacked"):
        read_table(file)


def test_the_limit_holds_for_the_unpacked_size(tmp_path, monkeypatch):
    (file := tmp_path / "table.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 9000))
    monkeypatch.setattr(files, "MAX_BYTES", 2000)
    with pytest.raises(ValueError, match="unpacked, is over the limit"):
        read_table(file)


def test_years_of_two_digits_are_read_once_the_order_is_given(read):
    with pytest.warns(UserWarning, match="from 1969 to 2068"):
        table = read(column("02/01/22", "03/01/98"), day_first=True)
    assert values(table)["x"] == [pd.Timestamp("2022-01-02"), pd.Timestamp("1998-01-03")]


def test_a_warning_or_an_error_keeps_its_remedy_apart(read):
    with pytest.warns(UserWarning):
        table = read(CLEAN.replace("fare", "{fare}").replace("12", "free"))
    [doubt] = pickle.loads(pickle.dumps(table.copy())).attrs["warnings"]
    assert doubt.options == (Option("text", ["{fare}"]),) and "pass" not in doubt.problem
    assert doubt.endswith('pass text=["{fare}"].')
    assert doubt.spelled(lambda option: option.name.upper()).endswith("pass TEXT.")
    with pytest.raises(Refusal) as caught:
        read(CLEAN.replace("8.5", "8,5"))
    assert Option("skip_lines", [3]) in caught.value.advice.options
    with pytest.raises(MissingColumn):
        read(CLEAN, required=["student"])


def test_the_guesses_are_reported(read):
    assert read("Fares\nid;fare\n1;7,5\n\n2;?\n").attrs["notes"] == [
        "Cells were taken to be separated by semicolons.",
        "The table starts on line 2. The text on line 1 was left out.",
        "Nothing is on line 4.",
        "The decimal mark was taken to be a comma.",
        "In 'fare', '?' stood for a missing value.",
    ]


@pytest.mark.parametrize("title", ["", "Class list, spring\n", "Course;Trees\n\n"])
@pytest.mark.parametrize("rest", ["", ",", ";x"])
def test_text_stays_as_written_under_the_required_header(read, title, rest):
    lines = [f"{cell}{rest}\n" for cell in [" Student_ID ", "007", " NA", "1.50", "#N/A"]]
    table = read(
        title + "".join(lines).replace(";x", ";name", 1), text=True, required=["student_id"]
    )
    assert table["student_id"].tolist() == ["007", "NA", "1.50", "#N/A"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "no rows|empty"),
        ("a,b\n", {}, "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 9, {}, "damaged.* not text"),
        (np.random.default_rng(0).bytes(3000), {}, "damaged.* not text"),
        (CLEAN.replace("Bob", "B\0b"), {}, "line 3: .*zero byte, so the file is damaged"),
        ("a;b;c;;,,\n" + "A;1,5;2;;,\n" * 9 + ";;;;,,\n", {}, "two separators"),
        ("a,b;;\n" + "1,2;;\n" * 9, {}, "divided by commas.*padded with semicolons"),
        (b"\xd0\xcf\x11\xe0\xa1", {}, "old .xls"),
        ('[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', {}, "JSON"),
        (CLEAN.replace("8.5", "8,5"), {}, r"line 3: 4 cells.*skip_lines=\[3\]"),
        (CLEAN.replace("7.25", "7,25"), {}, "line 2: 4 cells"),
        (CLEAN.replace("id,", ""), {"header_line": 1}, "line 2: 3 cells.*row name"),
        (b"%PDF-1.4\n1 0 obj\n", {}, "is a PDF"),
        (b"\x1f\x8b\x08\x08table", {}, "compressed"),
        (CLEAN.replace("Ann", '"A\nn"').replace("8.5", "8,5"), {}, "line 4: 4 cells"),
        (CLEAN.replace("Bob", '"Bob'), {}, "line 3: .*quotes"),
        (CLEAN.replace("Bob", '"Bob').replace("Di", '"Di"'), {}, "line 3: .*quotes"),
        (CLEAN, {"required": ["student"]}, "no 'student' column.*'id', 'name' and 'fare'"),
        (CLEAN, {"text": ["nme"]}, "Did you mean 'name'"),
        (CLEAN, {"header_line": 0}, "header_line"),
        (CLEAN, {"header_line": 99}, "line 99: nothing"),
        (CLEAN, {"skip_lines": [99]}, "beyond the end"),
        (CLEAN, {"separator": ", "}, "separator must"),
        (CLEAN, {"decimal": ";"}, "decimal must"),
        (CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        (CLEAN, {"sheet": "A"}, "not a workbook"),
        (CLEAN.replace("Cy", "é"), {"encoding": "ascii"}, "line 4: this is not ascii"),
        (("x," * 2000 + "x\n") * 2, {}, "2,001 columns"),
    ],
    ids=lambda case: repr(case)[:24],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_the_widest_table_is_read(read):
    table = pd.DataFrame(np.arange(6000).reshape(3, 2000)).add_prefix("x")
    assert_frame_equal(read(table.to_csv(index=False)), table.astype("int64"))


def test_a_file_beyond_the_limit_is_refused(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 2**20)
    with pytest.raises(ValueError, match="over the limit of 200 MB"):
        read_table(tmp_path / "large.csv")


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere.csv does not exist"):
        read_table(tmp_path / "nowhere.csv")
    with pytest.raises(FileNotFoundError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(TypeError, match="name of a file"):
        read_table(pd.DataFrame())


@pytest.mark.parametrize(
    ("last", "expected"),
    [("3.5", 3.5), ("?", None), ("007", "007"), (2**63 + 1, str(2**63 + 1)), ('"a\nb"', None)],
)
def test_a_cell_that_the_sample_misses_is_read_as_in_a_short_file(read, last, expected):
    warnings.filterwarnings("ignore", ".*holds numbers")
    short, long = (read(column(*[1, 2] * rows, last, 1)) for rows in (2, 3000))
    assert values(short)["x"][-2] == expected
    assert_frame_equal(long.tail(6).reset_index(drop=True), short)
