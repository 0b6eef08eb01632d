"""A marker's Markdown, as a student gets it."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from treebook.classroom.reporting.feedback import as_notebook, as_page
from treebook.classroom.reporting.results import Part, Result


@pytest.fixture(params=["page", "notebook"])
def shown(request):
    def comment_in_feedback(comment):
        result = Result("graded", 4, [], parts=[Part("Words", 4, True, 3, comments=[comment])])
        if request.param == "page":
            html = as_page(result, "01-by-hand", "a1")
        else:
            notebook = nbformat.reads(as_notebook(result, "01-by-hand", "a1").decode(), 4)
            html = markdown2html(notebook.cells[-1].source)
        return BeautifulSoup(html, "html.parser").select_one(".comment, blockquote")

    return comment_in_feedback


def test_markdown_is_rendered(shown):
    html = shown("*Good*: これは**重要**です\n\n- use `a<b`\n\n```\nx = 1\n\n# y\n```")
    assert [html.select(tag)[-1].text for tag in ("em", "strong", "li code", "pre")] == [
        "Good",
        "重要",
        "a<b",
        "x = 1\n\n# y\n",
    ]


@pytest.mark.parametrize(
    "comment",
    [
        "10*0.5 - 5*(0.32), and p**2 + q**2",
        r"$\{p_1\} *x* q$ costs $5",
        "[1]: wrong",
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[here](javascript:alert(1))",
    ],
)
def test_arithmetic_and_html_stay_as_typed(shown, comment):
    html = shown(comment)
    assert comment in html.text and not html.select("script, img, a")


@pytest.mark.parametrize(
    ("comment", "bold"),
    [
        ("**「重要度」**の意味", ["「重要度」"]),
        ("この**（和）**と**「差」**です。**よい。**次へ", ["（和）", "「差」", "よい。"]),
        ("答えは**`gini`**です", ["gini"]),
        ("「p**2」と「q**2」、2 ** 3、「**」", []),
    ],
)
def test_bold_needs_no_spaces_in_japanese(shown, comment, bold):
    html = shown(comment).select("p")[-1]
    assert [tag.text for tag in html.select("strong")] == bold
    assert html.text.count("**") == comment.count("**") - 2 * len(bold)


def test_no_picture_is_fetched(shown):
    assert not shown("![a](https://example.org/a.png)").select("img")


@pytest.mark.parametrize(
    "lines",
    [["1. good", "3. no direction"], ["+ 1 for the example", "- 2 for the cause"], ["> 300 words"]],
)
def test_a_number_keeps_its_value_and_its_sign(shown, lines):
    text = shown("\n".join(lines)).text
    assert all(line in text for line in lines)


def test_a_name_in_a_checks_message_is_shown_as_code():
    part = Part("gini", 2, False, 0, messages=["Is `a<b` or `*x*` <i>missing</i>?"])
    result = Result("graded", 2, [], parts=[part])
    notebook = nbformat.reads(as_notebook(result, "01-by-hand", "a1").decode(), 4)
    for html in as_page(result, "01-by-hand", "a1"), markdown2html(notebook.cells[-1].source):
        said = BeautifulSoup(html, "html.parser").select_one(".said, blockquote")
        assert [code.text for code in said.select("code")] == ["a<b", "*x*"]
        assert said.text.strip() == "Is a<b or *x* <i>missing</i>?"
