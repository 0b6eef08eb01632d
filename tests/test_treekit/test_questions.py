from collections import Counter

import pytest

from treekit import check_yourself

ASK = "[[question]]\nask = 'Is <b>$5 & $6</b> `a<b`?'\n"
RIGHT = "[[question.choice]]\nsay = '年齢'\nright = 'Because.'\n"
WRONG = "[[question.choice]]\nsay = '<script>'\nwrong = '</details> No.'\n"


def test_your_own_questions_stay_text_and_fold_their_reasons(page, tmp_path):
    (tmp_path / "mine.toml").write_text(ASK + WRONG + RIGHT, encoding="utf-8-sig")
    quiz = check_yourself(tmp_path / "mine.toml")
    assert "Because" not in repr(quiz) and "B. 年齢" in repr(quiz)
    page.set_content(quiz._repr_html_())
    lines = ["1. Is <b>$5 & $6</b> a<b?", "A. <script>", "B. 年齢"]
    assert list(filter(None, page.inner_text("body").splitlines())) == lines
    assert page.inner_text("code") == "a<b"
    page.get_by_text("<script>").click()
    assert page.locator("details p:visible").all_inner_texts() == ["Not quite. </details> No."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ask = ", "not TOML"),
        ("", "no questions"),
        ("question = [1]", "question 1: it needs its text"),
        (ASK + RIGHT, "2 to 26 choices"),
        (ASK + RIGHT + WRONG + ASK + WRONG + WRONG, "question 2: exactly one"),
        (ASK + RIGHT + RIGHT, "exactly one"),
        (ASK + RIGHT + "[[question.choice]]\nsay = 'a'", "its reason"),
        (ASK + WRONG + "[[question.choice]]\nsay = 'a'\nright = true", "its reason"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"mine.toml.*{message}"):
        check_yourself(tmp_path / "mine.toml")


def test_an_unknown_chapter_is_refused():
    with pytest.raises(FileNotFoundError, match="Give one of 1, 2, .*10, .*appendix"):
        check_yourself(99)


def test_neither_position_nor_length_gives_the_answers_away():
    chapters = [*range(1, 16), "appendix"]
    questions = [q["choice"] for chapter in chapters for q in check_yourself(chapter).questions]
    positions = Counter(["right" in choice for choice in q].index(True) for q in questions)
    assert max(positions.values()) < len(questions) / 2
    for pick in min, max:
        hits = sum("right" in pick(q, key=lambda choice: len(choice["say"])) for q in questions)
        assert hits < len(questions) / 2
