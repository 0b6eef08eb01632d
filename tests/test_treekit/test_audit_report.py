"""The audit's display, and the page that it saves."""

import datetime
import re

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from treekit import audit, read_table
from treekit.auditing import forest
from treekit.auditing.findings import with_error

MARKUP = '<b onclick="x">$a$ & {{ b }}</b>'


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 8)


@pytest.fixture(scope="module")
def report():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 21))).add_prefix("noise ")
    table["年齢"], table[MARKUP] = rng.uniform(0, 80, 600), rng.choice(["<i>", "東京"], 600)
    chance = 0.05 + 0.4 * (table["年齢"] > 40) + 0.45 * (table[MARKUP] == "東京")
    table["<u>結果"] = np.where(rng.random(600) < chance, "合格", "<=50K")
    table["<s>"] = 1
    return audit(table, "<u>結果")


def saved(report, folder):
    report.save(folder / "page.html")
    return (folder / "page.html").read_text(encoding="utf-8")


def staff():
    """Thirty teams of twenty people, with several ways to tell who is who."""
    rng, row = np.random.default_rng(0), np.arange(600)
    table = pd.DataFrame(
        {"email": [f"secret{n}@example.org" for n in row], "badge": 7_770_000 + row}
    )
    table["team"], table["office"] = 888_000 + row % 30, [f"Secret {n % 12}" for n in row]
    table["boss"] = [f"Secret {n % 30}" for n in row]
    table["desk"] = [f"Secret {n % 12}-{n % 12}" for n in row]
    table["hours"] = rng.normal(40, 5, 600).round(1)
    level = 3 * rng.normal(size=30)[row % 30] + 3 * rng.normal(size=12)[row % 12]
    return table.assign(y=level + table["hours"] + rng.normal(size=600))


@pytest.mark.parametrize(
    ("without", "options"),
    [
        (["office", "desk"], {"groups": "team"}),
        (["office", "desk", "boss"], {"same_groups": True}),
        (["office", "desk", "team"], {}),
        (["team"], {"groups": "office"}),
    ],
)
def test_the_page_names_nobody(tmp_path, without, options):
    page = saved(audit(staff().drop(columns=without), "y", **options), tmp_path)
    assert "rows where &#39;hours&#39; is" in page
    assert not re.search("secret|7,?770,?|888,?0", page, re.IGNORECASE)


@pytest.mark.parametrize(("count", "options"), [(600, {}), (200, {}), (15, {"groups": "ward"})])
@pytest.mark.parametrize("digits", [5, 10])
def test_the_page_shows_nobodys_number(tmp_path, count, digits, options):
    rng, ward = np.random.default_rng(0), np.arange(600) % count
    numbers = 10 * rng.integers(10 ** (digits - 2), 10 ** (digits - 1), count) + 7
    table = pd.DataFrame({"ward": ward, "account": numbers[ward]})
    table["y"] = table["account"].rank(pct=True) + rng.normal(size=600) / 3
    page = saved(audit(table, "y", ["account"], **options), tmp_path).replace(",", "")
    assert "rows where &#39;account&#39; is" in page
    assert not set(re.findall(r"\d+", page)) & set(map(str, numbers))


def test_long_numbers_are_rounded_even_beside_an_infinite_one(tmp_path):
    table = staff()[["hours", "y"]].assign(pay=np.r_[np.inf, np.repeat([12_345, 67_891], 300)[1:]])
    page = saved(audit(table, "y", same_period=True), tmp_path)
    assert ">about 12,300; 67,900; inf<" in page


def test_a_warning_quotes_cells_only_to_whoever_ran_the_audit(tmp_path):
    table = (
        staff()[["hours", "y"]]
        .astype({"hours": object})
        .assign(code=staff()["badge"].map("S.{}".format))
    )
    table.loc[3, "hours"] = "ask Secret"
    table.to_csv(tmp_path / "staff.csv", index=False)
    with pytest.warns(UserWarning):
        report = audit(read_table(tmp_path / "staff.csv"), "y")
    assert re.search("ask Secret.*7770000", " ".join(report.warnings))
    page = saved(report, tmp_path)
    assert "there was a warning" in page and not re.search("Secret|7770000", page)


def test_the_middle_value_is_the_median(tmp_path):
    table = staff()[["hours", "y"]].assign(visits=[0] * 400 + list(range(1, 201)))
    assert ">0; 0; 200<" in saved(audit(table, "y", same_period=True), tmp_path)


def test_the_first_screen_needs_no_statistics_and_fits_a_phone(tmp_path, page):
    table = staff().assign(y=lambda t: np.where(t["y"] > 44, "left", "stayed"))
    table.loc[::40, "hours"] = -99
    report = audit(table, "y", holding=["office"])
    assert "groups=" in report.summary[0] and "real=" in report.summary[0]
    report.save(tmp_path / "page.html")
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto((tmp_path / "page.html").as_uri())
    text = page.inner_text("main")
    assert "'y' is 'left' in" in text
    assert not re.search(r"Brier|forest|held-out|accura|AUC|interval|regression|[=\[]", text)
    first = page.locator(".finding p").nth(1).bounding_box()
    assert first["y"] + first["height"] < 667


def test_a_long_figure_stays_on_one_line_on_a_phone(tmp_path, page):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    audit(pd.DataFrame({"x": x, "y": 1e7 * (9 + x + noise)}), "y").save(tmp_path / "page.html")
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto((tmp_path / "page.html").as_uri())
    lines = page.locator(".finding div strong").evaluate_all(
        "figures => figures.map(each => each.getClientRects().length)"
    )
    assert set(lines) == {1} and page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(
    ("score", "shown"),
    [
        ((0.000612, 0.000087), ("0.000612", "0.000087")),
        ((123456.7, 2345.6), ("123,457", "2,346")),
        ((3.21e-11, 4e-12), ("3.2e-11", "4.0e-12")),
    ],
)
def test_a_score_is_readable_in_any_units(score, shown):
    assert with_error(*score) == shown


def test_the_display_needs_no_script_or_stylesheet(report):
    assert not re.search("<(script|style|link|svg|b|i|u|s)[ >]", report._repr_html_())


def test_the_text_form_states_the_baseline_and_every_column(report):
    text = " ".join(repr(report).split())
    assert re.search(
        r"accuracy of the forest is \d+\.\d%, against \d+\.\d% for always guessing", text
    )
    assert all(name in text for name in report.table.index)


@pytest.mark.parametrize("width", [375, 1280])
def test_the_saved_page_stands_alone(report, tmp_path, page, width):
    file = tmp_path / "報告.html"
    report.save(file)
    assert list(tmp_path.iterdir()) == [file]
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(file.as_uri())
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    assert page.inner_text("h1") == "Which columns predict <u>結果?"
    text = page.inner_text("main")
    assert f"600 rows. Saved on {datetime.date.today()}." in text
    assert MARKUP in text and report.summary[1] in text and "noise 20" not in text
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert "chapter" not in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_print_keeps_every_row(report, tmp_path, page):
    report.save(tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    page.pdf(path=tmp_path / "page.pdf")
    text = " ".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "page.pdf").pages)
    assert all(len(re.findall(rf"noise\s+{n}\b", text)) >= 3 for n in range(21))


def test_save_replaces_only_an_earlier_report(report, tmp_path):
    file = tmp_path / "page.html"
    report.save(str(file))
    saved = file.read_bytes()
    file.write_bytes(saved[:600])
    report.save(file)
    assert file.read_bytes() == saved

    file.write_bytes(b"<p>My own page")
    with pytest.raises(ValueError, match="is not a report"):
        report.save(file)
    assert file.read_bytes() == b"<p>My own page"


def test_save_refuses_a_wrong_path(report, tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.html"):
        report.save(tmp_path / "table.csv")
    with pytest.raises(FileNotFoundError, match="no folder"):
        report.save(tmp_path / "nowhere" / "page.html")
    assert not list(tmp_path.iterdir())


def test_a_findings_bars_show_every_range_on_the_pages_one_scale(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"level": np.arange(400) % 4, "big": rng.random(400) < 0.5})
    table["y"] = table["level"].map({0: 40, 1: 10, 2: 10, 3: 30}) + 60 * table["big"]
    findings = saved(audit(table.assign(y=table["y"] + rng.normal(size=400)), "y"), tmp_path)
    bar = r"<strong>([\d.]+)</strong></div><div class=.bar.[^>]* width: (\d+)%"
    figures, widths = np.array(re.findall(bar, findings), dtype=float).T
    assert len(figures) == 2 + 4
    assert widths == pytest.approx(100 * figures / figures.max(), abs=1)
