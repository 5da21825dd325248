"""Put the library's source on the site, link the reference to it, and quote it in a page.

    ```{source} mean_field.settle
    :first: def goal
    :last: return mean
    ```

quotes that function without its docstring or, given options, from the first line that holds one
text to the next that holds the other. Lines that name an equation are highlighted.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.highlighting import PygmentsBridge
from sphinx.util.docutils import SphinxDirective

import bmlib

_PACKAGE = Path(bmlib.__file__).parent
_DOCSTRING = re.compile(r'(?<=:\n) +""".*?"""\n', re.S)


def locate(name: str) -> tuple[str, int, list[str]]:
    """Return the file that defines a dotted name, the number of its first line, and its lines."""
    owner, _, last = name.rpartition(".")
    thing = inspect.getattr_static(resolve_name(owner), last, None) or resolve_name(name)
    for wrapped in ("fget", "func", "__func__"):
        thing = getattr(thing, wrapped, thing)
    if not (inspect.isfunction(thing) or inspect.isclass(thing) or inspect.ismodule(thing)):
        # A field or a constant: the line that sets it, in its class or anywhere in its module.
        home = Path(inspect.getfile(resolve_name(owner)))
        for path in [home, *(home.parent.rglob("*.py") if home.stem == "__init__" else ())]:
            for k, line in enumerate(path.read_text("utf-8").splitlines(), 1):
                if re.match(rf"\s*(\w+, )*{last}(, \w+)*(:| =) ", line):
                    return path.relative_to(_PACKAGE).as_posix(), k, [line]
    lines, first = inspect.getsourcelines(thing := inspect.unwrap(thing))
    return Path(inspect.getfile(thing)).relative_to(_PACKAGE).as_posix(), first or 1, lines


def _page(file: str) -> str:
    return "source/" + file.removesuffix(".py").replace("/", ".")


def _link(app: Sphinx, file: str, line: int, words: str) -> addnodes.only:
    """Link to a line, and note in this page's metadata that its file needs a page."""
    env = app.env
    env.metadata[env.docname].setdefault("source files", set()).add(file)
    env.note_dependency(str(_PACKAGE / file))
    address = "../" * env.docname.count("/") + f"{_page(file)}.html#L-{line}"
    link = nodes.reference("", words, refuri=address, internal=True, classes=["source-link"])
    return addnodes.only("", link, expr="html")


def link_entries(app: Sphinx, doctree: nodes.document) -> None:
    """End each signature of the reference with a link."""
    for signature in doctree.findall(addnodes.desc_signature):
        file, line, _ = locate(f"{signature['module']}.{signature['fullname']}")
        signature += _link(app, file, line, "source")


class Quote(SphinxDirective):
    """The directive above."""

    required_arguments = 1
    option_spec: ClassVar = {"first": directives.unchanged, "last": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        file, line, lines = locate(f"bmlib.{self.arguments[0]}")
        start = self._find(lines, self.options.get("first", ""))
        lines, line = lines[start:], line + start
        if "last" in self.options:
            lines = lines[: self._find(lines, self.options["last"]) + 1]
        code = textwrap.dedent(_DOCSTRING.sub("", "".join(lines))).rstrip()
        marked = [k for k, text in enumerate(code.split("\n"), 1) if "# eq. " in text]
        block = nodes.literal_block(code, code, language="python")
        block["highlight_args"] = {"hl_lines": marked}
        self.set_source_info(block)
        link = _link(self.env.app, file, line, f"bmlib/{file}, line {line}")
        link[:] = [nodes.paragraph("", "", link[0], classes=["source-place"])]
        return [block, link]

    def _find(self, lines: list[str], text: str) -> int:
        for k, line in enumerate(lines):
            if text in line:
                return k
        raise self.error(f"{self.arguments[0]} no longer holds {text!r}")


def write(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Make a page of each file that is linked to."""
    files = {file for page in app.env.metadata.values() for file in page.get("source files", ())}
    for file in sorted(files):
        code = (_PACKAGE / file).read_text("utf-8")
        html = PygmentsBridge().highlight_block(code, "python", linespans="L")
        body = f'<h1>bmlib/{file}</h1><div class="source-file">{html}</div>'
        yield _page(file), {"title": f"bmlib/{file}", "body": body}, "page.html"
