import re

import pytest

from agentsite.dashboard import markdown
from agentsite.dashboard.live.answer import Answer, Blocks


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<div hx-post="/start/" hx-trigger="load">x</div>',
        "</hx-partial><hx-partial hx-target=body>",
        "![pixel](https://example.com/pixel.png)",
        "[x](javascript:alert(1)) [y](data:text/html,x) [z](/accounts/logout/)",
        '```"><img src=x>\n<img src=x>\n```',
        "| a |\n|--:|\n| <img src=x> |",
        "<img src=x>" * 20_000,
    ],
    ids=lambda text: text[:20],
)
def test_a_models_text_runs_nothing_and_loads_nothing(text):
    tags = " ".join(re.findall(r"<[^>]*>", markdown.render(text)))
    assert not re.search(r'script|<img|hx-|style=|href="(?!https://)', tags)


def test_a_link_opens_apart_and_tells_nothing():
    html = markdown.render("[docs](https://example.com/)")
    for part in ('href="https://example.com/"', 'target="_blank"', "noopener noreferrer"):
        assert part in html


@pytest.mark.parametrize(
    "text",
    [
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 250 + "\n") * 20,
        f"[a]: https://e.com/{'x' * 9000}\n\n" + "[a] " * 9000,
    ],
    ids=["tables", "references"],
)
def test_a_small_text_cannot_ask_for_an_enormous_page(text):
    assert len(markdown.render(text)) < 5 * len(text)


def test_huge_code_is_shown_plain(monkeypatch):
    monkeypatch.setattr(markdown, "HIGHLIGHT_SECONDS", 60)  # One garbage collection can take the usual time.
    assert 'class="k"' in markdown.render("```python\npass\n```")
    assert 'class="k"' not in markdown.render("```python\n" + "pass\n" * 5000 + "```")


def test_a_fence_is_one_block_however_its_text_is_cut():
    blocks, text = Blocks(), "Intro\n````md\n```\n\n- a\n````\nrest"
    assert [block for letter in text for block in blocks.feed(letter)] == ["Intro\n", "````md\n```\n\n- a\n````\n"]
    assert blocks.unfinished == "rest"


@pytest.mark.parametrize(("start", "piece"), [("", "word "), ("", "A line.\n\n"), ("```python\n", "x = 1\n")])
def test_streaming_costs_in_proportion_to_the_answers_length(start, piece):
    def sent(pieces):
        answer = Answer("turn")
        return len(answer.say(0, start) + "".join(answer.say(1 + index, piece) for index in range(pieces)))

    assert sent(2000) < 10.1 * sent(200)


@pytest.mark.parametrize("text", ["$x^2$", "$$x^2$$", r"\(x^2\)", r"\[x^2\]", "$$\nx^2\n$$", "\\[\nx^2\n\\]"])
def test_a_formula_is_rendered(text):
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in markdown.render(text)


@pytest.mark.parametrize(
    "text", ["It costs $5 and $6.", "From $5-$6", "5$ or 6$", "$HOME/$USER", "`$x$`", r"See \[1\].", "$5, or ($6)"]
)
def test_prices_and_variables_stay_text(text):
    html = markdown.render(text)
    assert ("<math" in html, html.count("$")) == (False, text.count("$"))


@pytest.mark.parametrize("latex", [r"\text{<img src=x>}", r"\href{javascript:x}{y}", r"\frac{", r"\def\a{\a\a}\a"])
def test_a_formula_runs_nothing_and_a_broken_one_is_shown(latex):
    html = markdown.render(f"${latex}$")
    assert ("<img" in html, "href=" in html, "<math" in html or "<code>" in html) == (False, False, True)


def test_the_rows_of_a_formula_stay_apart():
    aligned = markdown.render(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$")
    assert (aligned.count("<mtr>"), "&amp;" in aligned) == (2, False)
    assert "<code>" in markdown.render(r"$$\begin{unknown} a &= b \\ c &= d \end{unknown}$$")
