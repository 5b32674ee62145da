"""The links within the README and the manual."""

import re

import pytest
from markdown_it import MarkdownIt

from actionwords.home import HOME

PAGES = [HOME / "README.md", HOME / "config/README.md", *sorted(HOME.glob("docs/*.md"))]


def html_of(page):
    return MarkdownIt().enable("table").render(page.read_text())


def anchors_of(page):
    """Give the anchors of a page's headings, as GitHub makes them."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", html_of(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(HOME)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r'(?:href|src)="(?!https?:)(.*?)"', html_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []
