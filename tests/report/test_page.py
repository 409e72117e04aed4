"""The page as text, without a browser."""

import json
import math
from html.parser import HTMLParser

import pytest

from cellwright.core.sections import Bar, Bars, Curves, Section, Series, Table, Text
from cellwright.report.page import render
from cellwright.report.plots import plain

MARKUP = ["</script><img src=x onerror=alert(1)>", "' onclick='x", '" onclick="x', "<!-- {{ 1 + 1 }} &lt;"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]

    def styles(self, name):
        return [attributes["style"] for _, attributes in self.elements if attributes.get("class") == name]

    def skeleton(self):
        return [(tag, sorted(attributes)) for tag, attributes in self.elements]


def page_of(*blocks):
    return Page(render("Title", "Subtitle", [Section("Section", blocks)]))


@pytest.mark.parametrize("markup", MARKUP)
def test_names_add_no_element_or_attribute(full_report, markup):
    page = Page(full_report(markup))
    assert page.skeleton() == Page(full_report()).skeleton()
    assert markup + "Text" in page.texts
    (scene,) = map(json.loads, page.values("data-scene"))
    assert [mover["name"] for mover in scene["movers"]] == [markup + "g1", markup + "g2"]


def test_the_page_refers_to_no_other_file(full_report):
    page = Page(full_report())
    assert page.values("src") + page.values("href") == ["data:,"]
    assert page.values("content")[0].startswith("default-src 'none'; script-src 'sha256-")


def test_a_page_without_charts_has_no_script():
    assert [tag for tag, _ in page_of(Text("Short")).elements if tag in ("p", "script")] == ["p", "p"]


def test_bars_start_at_zero_and_share_a_scale_with_the_limit():
    page = page_of(Bars("parts/h", (Bar("a", 100, 90, 110), Bar("b", 50)), ("Bound", 200)))
    assert page.styles("bar") == ["left: 0.0%; right: 50.00%", "left: 0.0%; right: 75.00%"]
    assert page.styles("interval") == ["left: 45.0%; right: 45.00%"]
    assert page.styles("limit") == ["left: 100.0%"] * 2
    assert "90.0 to 110.0" in page.texts


def test_a_loss_runs_left_from_zero():
    page = page_of(Bars("Change", (Bar("a", -1), Bar("b", 3))))
    assert page.styles("bar") == ["left: 0.0%; right: 75.00%", "left: 25.0%; right: 0.00%"]


def test_a_line_that_makes_nothing_has_an_empty_bar_and_no_interval():
    page = page_of(Bars("parts/h", (Bar("a", 0, math.nan, math.inf),)))
    assert page.styles("bar") == ["left: 0.0%; right: 100.00%"]
    assert page.styles("interval") == []


def test_a_missing_value_is_a_gap_in_its_curve():
    page = page_of(Curves("x", "y", (Series("s", (0, 1, 2), (1, math.nan, 3)),)))
    assert json.loads(page.values("data-figure")[0])["data"][0]["y"] == [1, None, 3]


def test_only_columns_of_numbers_are_aligned_right():
    page = page_of(Table(("Name", "Rate", "Note"), (("10", "+1.5%", "best"), ("20", "", "slow"))))
    header = [attributes.get("class") for tag, attributes in page.elements if tag == "th"]
    assert header == [None, "number", None]


def test_a_shortened_name_keeps_its_number():
    assert plain("Machining centre 12", longest=12) == "Machini…e 12"
