"""Rearrange the book for print, where nothing folds and nothing moves."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform

from .markup import opening_of, statement_of
from .places import page_of

_LINE = 85  # characters


def _tex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


class Print(SphinxPostTransform):
    """Prepare the one document that the LaTeX builder makes of all the pages."""

    default_priority = 150
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        self._parts()
        self._overview()
        self._folds()
        self._boxes()
        for node in list(self.document.findall(nodes.math_block)):
            if isinstance(above := node.previous_sibling(), nodes.paragraph):
                above.append(self._label(node))  # between the two, it would add a blank line
            elif node["ids"]:
                node.parent.insert(node.parent.index(node), self._label(node))
        for entry in self.document.findall(nodes.list_item):
            if entry["ids"]:
                entry[0].insert(0, self._label(entry))
        for cell in list(self.document.findall(nodes.container)):
            if cell.get("nb_element") == "cell_code":
                self._cell(cell)
        for table in self.document.findall(nodes.table):
            self._table(table)

    def _label(self, node: nodes.Element) -> nodes.raw:
        """Return the node's anchors as labels, which Sphinx writes only for a few kinds of node."""
        page = page_of(node, self.env)
        labels = (rf"\phantomsection\label{{\detokenize{{{page}:{id}}}}}" for id in node["ids"])
        return _tex("".join(labels))

    def _boxes(self) -> None:
        for quote in list(self.document.findall(nodes.block_quote)):
            if statement_of(quote):
                quote[0].insert(0, self._label(quote))
                box = [_tex(r"\begin{statement}"), *quote.children, _tex(r"\end{statement}")]
                quote.parent.replace(quote, box)

    def _parts(self) -> None:
        """Make the welcome page a chapter, and put a part page before each group of chapters."""
        page = self.document.next_node(nodes.section)
        assert page is not None
        title, *body = page.children
        groups = [node for node in body if isinstance(node, nodes.compound)]
        welcome = nodes.section("", nodes.title("", "Welcome"), ids=["welcome"])
        welcome += [node for node in body if node not in groups]
        page[:] = [title, welcome]
        for group, part in zip(groups, self.config.external_site_map.root.subtrees, strict=True):
            page.extend([_tex(rf"\part{{{part.caption}}}"), group])

    def _overview(self) -> None:
        """Keep the headings of the library's first page out of the contents: they come again."""
        every = self.document.findall(nodes.section)
        for section in [each for each in every if page_of(each, self.env) == "book/api"][1:]:
            title, *body = section.children
            heading = nodes.rubric("", title.astext())
            section.parent.replace(section, [self._label(section), heading, *body])

    def _folds(self) -> None:
        """Turn the summary of each ``<details>`` into a heading that runs into its paragraph."""
        for raw in list(self.document.findall(nodes.raw)):
            if summary := re.search(r"<summary>(\w+)</summary>", raw.astext()):
                heading = nodes.strong("", f"{summary[1]}. ")
                following = raw.next_node(descend=False, siblings=True)
                if isinstance(following, nodes.paragraph):
                    following.insert(0, heading)
                else:
                    together = _tex(r"\nopagebreak\csname @nobreaktrue\endcsname")
                    raw.replace_self([nodes.paragraph("", "", heading), together])

    def _cell(self, cell: nodes.container) -> None:
        """Leave out starters and folded code, but for solutions; keep a still by its caption."""
        if "tag_starter" in cell["classes"]:
            cell.parent.remove(cell)
            return
        if "tag_hide-input" in cell["classes"]:
            for part in list(cell.findall(nodes.container)):
                if part.get("nb_element") == "cell_code_source":
                    part.parent.remove(part)
        caption = cell.next_node(descend=False, siblings=True)
        for image in list(cell.findall(nodes.image)):
            image.parent.remove(image)
            still = [_tex(r"\begin{still}"), self._label(cell), image, _tex(r"\stillcaption")]
            if isinstance(caption, nodes.paragraph) and opening_of(caption) == "figure-caption":
                caption.replace_self([*still, caption.deepcopy(), _tex(r"\end{still}")])
            else:
                cell.extend([*still, _tex(r"\end{still}")])

    def _table(self, table: nodes.table) -> None:
        """Let a table of sentences wrap its lines, and run on to the next page."""
        rows = [[entry.astext() for entry in row] for row in table.findall(nodes.row)]
        columns = list(zip(*rows, strict=True))
        if sum(max(map(len, texts)) for texts in columns) > _LINE:
            table["classes"] += ["colwidths-given", "longtable"]
            for spec, texts in zip(table.findall(nodes.colspec), columns, strict=True):
                longest = max(map(len, re.findall(r"\w+", " ".join(texts))))  # cannot wrap
                spec["colwidth"] = 6 + 6 * longest + len("".join(texts)) // len(rows)
