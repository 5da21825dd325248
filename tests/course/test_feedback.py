"""A page of feedback shows a written answer as its student saw it, with no network."""

import base64
import io

import pytest
from classroom import work
from PIL import Image

from course.prose import rendered


def picture(width):
    Image.new("RGB", (width, 5)).save(png := io.BytesIO(), "png")
    return base64.b64encode(png.getvalue()).decode()


ANSWER = rf"""**Because** $\frac{{a}}{{b}} < 1$, and

$$
\begin{{aligned}} x &= 1 \\ y &= 2 \end{{aligned}}
$$

- one <b onclick="f()">tag</b>

![pasted](attachment:my%20plot.png) ![inline](data:image/png;base64,{picture(9)})
![elsewhere](http://127.0.0.1:1/never-asked-for.png)
"""


def test_in_a_browser(small, browser):
    answer = {"source": ANSWER, "attachments": {"my plot.png": {"image/png": picture(7)}}}
    small.grade("a", {"Alex/w.ipynb": work(answer=answer)})
    small.mark("Alex", 20, comment=r"Try $\sqrt{2}$.")
    with browser.new_page(offline=True) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(small.feedback("Alex").as_uri())
        assert page.locator(".answer strong").inner_text() == "Because"
        assert page.locator("li").inner_text() == 'one <b onclick="f()">tag</b>'
        top, bottom = (part.bounding_box() for part in page.locator("mfrac > *").all())
        assert top["y"] + top["height"] <= bottom["y"]
        assert (page.locator("mtr").count(), page.locator("msqrt").count()) == (2, 1)
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [7, 9]
        assert asked == [page.url]


@pytest.mark.parametrize(
    "text",
    [
        r"$\text{<img src=x onerror=f()>}$",
        r"$\text{&lt;img src=x onerror=f()&gt;}$",
        r"$\href{javascript:f()}{x}$",
        r"$\left( <img src=x onerror=f()>$",
        '$$x$$ ("><img src=x onerror=f()>)',
        "[x](javascript:f())",
        '![" onerror="f()](attachment:a)',
        "![x](attachment:b)",
    ],
)
def test_nothing_becomes_markup(text):
    html = rendered(text, {"a": {"image/png": "AA=="}, "b": {"image/png": '" onerror="f()'}})
    assert "<img src=x" not in html and ' onerror="' not in html and "href" not in html
