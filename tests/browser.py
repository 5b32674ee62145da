"""A report's page in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
HEIGHT = 844


@contextmanager
def open_page(file, width, scheme="light"):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": width, "height": HEIGHT}, color_scheme=scheme)
        page.goto(file.resolve().as_uri())
        yield page
        browser.close()


def check_page(page, scheme):
    """What holds for every report, at any width. Gives the number of tables that scroll."""
    width = page.viewport_size["width"]
    # A page opens with the user's classes, or else with the papers and the best score.
    opening = ['a[href$="1405.4506"]', 'a[href$="1505.04427"]', 'a[href="#contents"]']
    opening += ["tr.best"] * (width > 1000)
    for first in [".classes .verdict"] if page.locator("#classes").count() else opening:
        assert page.locator(first).first.bounding_box()["y"] < HEIGHT
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    cells_that_overlap_the_next = page.evaluate(
        """[...document.querySelectorAll('td, th')]
        .filter(cell => cell.scrollWidth > cell.clientWidth + 1).map(cell => cell.innerText)"""
    )
    assert cells_that_overlap_the_next == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    red = (
        page.evaluate("getComputedStyle(document.body).backgroundColor").strip("rgb(").split(",")[0]
    )
    assert (int(red) < 60) == (scheme == "dark")
    for label in page.locator(".mistakes strong").all():
        box = label.bounding_box()
        assert box["x"] + box["width"] <= width

    # Scrolled to its end, a table still shows its rows' labels, and some of its numbers.
    labels = page.evaluate(
        """[...document.querySelectorAll('.scroll')].filter(s => s.scrollWidth > s.clientWidth)
        .map(s => {
            s.scrollLeft = s.scrollWidth;
            const label = s.querySelector('tbody tr > *').getBoundingClientRect();
            return [label.left, label.right];
        })"""
    )
    assert all(left >= 0 and right < 0.65 * width for left, right in labels)
    return len(labels)
