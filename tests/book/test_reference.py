"""The reference has every public name, and says what each function returns."""

import inspect
import re
from functools import cache

import pytest
from bs4 import BeautifulSoup

import bmlib

NAMES = [*dir(bmlib), "BoltzmannClassifier"]
RETURNS = re.compile(r"^(?:Returns|Yields)\n-+\n(.+)\n    \S", re.M)


def public(name, thing):
    """Yield the classes and functions that a public name leads to, each with its full name."""
    if inspect.ismodule(thing):
        for member in thing.__all__:
            yield from public(f"{name}.{member}", getattr(thing, member))
    elif inspect.isclass(thing):
        yield name, thing
        for member, value in vars(thing).items():
            function = getattr(value, "__func__", value)  # of a class method or a static one
            if member[0] != "_" and inspect.isfunction(function):
                yield f"{name}.{member}", function
    elif inspect.isfunction(thing):
        yield name, thing


def test_every_public_name_has_an_entry(site):
    pages = "".join(path.read_text("utf-8") for path in site.glob("book/api-*.html"))
    entries = set(re.findall(r'id="(?:module-)?bmlib\.([\w.]+)"', pages))
    names = {full for name in NAMES for full, _ in public(name, getattr(bmlib, name))}
    assert not (names | set(NAMES)) - entries


def test_no_entry_is_garbled(site):
    pages = "".join(path.read_text("utf-8") for path in site.glob("book/api-*.html"))
    soup = BeautifulSoup(pages, "html.parser")
    assert "classes_" in {name.text for name in soup.select(".field-list strong")}
    assert "Alias for field" not in soup.text
    # What comes before a colon in an attribute's first line is taken for its type.
    assert not [name for name in soup.select(".field-list > dt") if name.text.startswith("Type")]


@pytest.mark.parametrize("name", NAMES)
def test_whatever_returns_something_says_what_and_in_which_shape(name):
    for full, function in public(name, getattr(bmlib, name)):
        returned = None if inspect.isclass(function) else function.__annotations__["return"]
        if returned is not None:
            said = RETURNS.search(inspect.getdoc(function))
            assert said, f"{full} has no Returns section"
            if re.match(r"(numpy\.ndarray|NDArray)", str(returned)):
                assert "shape" in said[1], f"{full} returns an array, and gives no shape"


@pytest.mark.parametrize(
    ("anchor", "page"), [("bmlib.train", "api-training"), ("module-bmlib.plot", "api-figures")]
)
def test_an_anchor_on_the_first_page_leads_to_its_entry(browser, site, anchor, page):
    with browser.new_page() as tab:
        tab.goto(f"{(site / 'book/api.html').as_uri()}#{anchor}", wait_until="commit")
        tab.wait_for_url(f"**/{page}.html#{anchor}")
        assert tab.locator(":target").count() == 1


def test_every_entry_links_to_the_line_that_defines_it(site):
    lines = cache(
        lambda page: BeautifulSoup((site / "book" / page).read_text("utf-8"), "html.parser")
    )
    entries = [
        e for page in site.glob("book/api-*.html") for e in lines(page.name).select("dt.sig")
    ]
    assert len(entries) > 150
    for entry in entries:
        page, anchor = entry.select_one("a.source-link")["href"].split("#")
        first = lines(page).find(id=anchor)
        text = first.text + "".join(line.text for line in first.find_next_siblings(limit=2))
        name = entry["id"].rpartition(".")[2]
        assert re.search(rf"(def|class) {name}\b|\b{name}[:, ]", text), entry["id"]


def test_the_index_leads_to_a_highlighted_line_for_each_central_equation(site):
    index, inside = (
        BeautifulSoup((site / f"book/{name}.html").read_text("utf-8"), "html.parser")
        for name in ("paper-index", "inside")
    )
    links = {a.find_parent("tr").td.text: a["href"] for a in index.select("td a[href^=inside]")}
    assert {"2.1", "2.9", "3.1", "3.3", "4.1"} <= set(links)
    for equation, address in links.items():
        lines = inside.find(id=address.partition("#")[2]).select(".hll")
        assert any(re.search(rf"eq\. {equation}\b", line.text) for line in lines), equation
