"""The page in headless Chromium. The trace behind it is in conftest.py: seconds 10 to 110 of a 20 m rail."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from cellwright.core.sections import Section
from cellwright.report.page import render

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
START_S, LENGTH_S, RAIL_M = 10, 100, 20

pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium or Chrome on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture(scope="module")
def visit(browser, full_report, tmp_path_factory):
    """Opens a report. Returns it with a list that gathers its errors, dialogs and requests."""

    def open_report(prefix="", sections=None):
        path = tmp_path_factory.mktemp("page") / "report.html"
        path.write_text(render("", "", sections) if sections else full_report(prefix), encoding="utf-8")
        page, troubles = browser.new_page(offline=True), []
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector(".time-distance .annotation, .histogram .legendtext")
        return page, troubles

    return open_report


@pytest.fixture(scope="module")
def opened(visit):
    return visit()


@pytest.fixture
def page(opened):
    """Every test also shows that loading and using the page causes no error and no request."""
    page, troubles = opened
    yield page
    assert troubles == []


def scrub(page, run_time_s):
    page.get_by_label("Time", exact=True).fill(f"{(run_time_s - START_S) / LENGTH_S:g}")


def boxes(page, selector):
    script = "all => all.map(element => element.getBoundingClientRect().toJSON())"
    return page.eval_on_selector_all(selector, script)


def gantry_metres(page):
    """Read off the screen, with the first and the last station as the ruler."""
    stations, gantries = (
        [box["x"] + box["width"] / 2 for box in boxes(page, selector)]
        for selector in (".station", ".carriage")
    )
    return [RAIL_M * (x - stations[0]) / (stations[-1] - stations[0]) for x in gantries]


@pytest.mark.parametrize(
    ("time", "metres"),
    [
        (10, [0, 10]),
        (23, [0.5, 10]),  # 1 s of speeding up at 1 m/s²
        (25, [4, 10]),
        (27, [7.5, 10]),
        (29, [8, 10]),
        (65, [0, 13]),  # 5 s from 8 m at 1 m/s
        (110, [0, 20]),
        (33, [4, 10]),  # backwards in time
    ],
)
def test_gantries_stand_where_the_trace_puts_them(page, time, metres):
    scrub(page, time)
    assert gantry_metres(page) == pytest.approx(metres, abs=0.02)


@pytest.mark.parametrize(
    ("time", "state", "carried", "clock", "delivered"),
    [
        (25, "Empty", 1, "0:15 min", "0"),
        (33, "Working", 0, "0:23 min", "0"),
        (40, "Down", 0, "0:30 min", "0"),
        (55, "Finished and waiting", 0, "0:45 min", "0"),
        (59, "Being loaded or unloaded", 1, "0:49 min", "0"),
        (85, "Empty", 0, "1:15 min", "1"),
    ],
)
def test_the_replay_follows_the_part(page, time, state, carried, clock, delivered):
    scrub(page, time)
    assert f"M at 8 m: {state}" in page.locator(".replay title").all_text_contents()
    assert page.locator(".mover .part:visible").count() == carried
    assert page.locator(".clock, .delivered").all_text_contents() == [clock, delivered]


def test_the_replay_plays_to_its_end_and_starts_again(page):
    scrub(page, 65)
    page.get_by_label("Speed").select_option("100")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".clock")).to_have_text("1:40 min", timeout=30_000)
    assert gantry_metres(page) == pytest.approx([0, 20], abs=0.02)

    page.get_by_label("Speed").select_option("1")
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button")).to_have_text("Play")
    assert page.text_content(".delivered") == "0"


def test_no_label_of_the_replay_covers_another(page):
    scrub(page, 110)  # both gantries stand at the ends of the rail, beside its lengths
    labels = boxes(page, ".replay text")
    assert len(labels) == 7
    for index, one in enumerate(labels):
        for other in labels[:index]:
            beside = one["right"] <= other["left"] or other["right"] <= one["left"]
            assert beside or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]


def test_the_charts_are_drawn(page):
    assert page.locator(".curves .cartesianlayer .js-line").count() == 2  # the series and the level
    chart = page.locator(".time-distance .cartesianlayer")
    assert chart.locator(".js-line").count() == 2
    assert chart.locator(".barlayer .point").count() == 3  # work, failure, the rest of the work
    assert chart.locator(".scatterlayer .point").count() == 4  # two picks and two drops
    labels = [" ".join(label.split()) for label in chart.locator(".ytick").all_text_contents()]
    assert labels == ["In 0 m", "M 8 m", "Out 20 m"]


def test_the_time_distance_chart_runs_on_the_clock_of_the_replay(page):
    traces = {trace["name"]: trace for trace in page.eval_on_selector(".time-distance", "plot => plot.data")}
    path = list(zip(traces["g2"]["x"], traces["g2"]["y"], strict=True))
    assert path == [(0, 10), (46, 10), (48, 8), (50, 8), (62, 20), (100, 20)]
    assert (traces["Down"]["base"], traces["Down"]["x"], traces["Down"]["y"]) == ([25], [10], [8])


@pytest.mark.parametrize("markup", ["</script><img src=x onerror=alert(1)>", "<a href=x>&lt;</a>"])
def test_markup_in_names_stays_text(visit, markup):
    page, troubles = visit(markup)
    assert page.text_content("h1") == markup + "Text"
    assert page.locator(".mover title").all_text_contents() == [markup + "g1", markup + "g2"]
    assert page.text_content(".curves .xtitle") == markup + "Text"
    assert page.text_content(".curves .legendtext").startswith(markup[:12])
    for selector in (".ytick", ".annotation"):
        assert page.text_content(f".time-distance {selector}").startswith(markup[:12])

    page.locator(".time-distance .cartesianlayer .scatterlayer .point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(f"Part 1 at {markup}In")
    assert page.locator("img, a").count() == 0
    assert troubles == []


@pytest.fixture(scope="module")
def two_rails(visit, real_line):
    return visit(sections=real_line)


@pytest.mark.parametrize(
    ("time", "tips", "counts"),
    [
        (20, {"Belt at 2 m: 3/4, Short, <b>Long", "a: Down", "Spare at 3 m: Switched off"}, "3 0 0 3 0 0"),
        (48, {"Belt exit at 0 m: 1/4, <b>Long", "a", "Twin at 2 m: Setting up, 2/2, Short"}, "1 0 0 1 0 0"),
        (63, {"Drawer at 4 m: Working, Short", "Twin at 2 m: Empty, 0/2"}, "1 0 1 1 0 1"),
        (80, {"Drawer at 4 m: Empty"}, "1 1 1 1 1 1"),
    ],
)
def test_both_rails_follow_one_clock(two_rails, time, tips, counts):
    page, troubles = two_rails
    page.get_by_label("Time", exact=True).first.fill(f"{time / 100:g}")
    assert tips <= set(page.locator(".replay title").all_text_contents())
    shown = [
        rail.locator(selector).text_content()
        for rail in page.locator(".replay").all()
        for selector in (".count", ".delivered", ".scrapped")
    ]
    assert (shown, troubles) == (counts.split(), [])


def test_a_part_has_the_colour_of_its_type(two_rails):
    page, _ = two_rails
    rail = page.locator(".replay").first
    keys = rail.locator(".part-key").evaluate_all("all => all.map(key => key.style.backgroundColor)")
    carried = []
    for time in ("0.03", "0.1"):
        rail.get_by_label("Time", exact=True).fill(time)
        carried.append(
            rail.locator(".mover .part:visible").first.evaluate("part => getComputedStyle(part).fill")
        )
    assert carried == keys
    assert keys[0] != keys[1]


MARKUP = """'"><img src=x> & """


@pytest.fixture(scope="module")
def station(visit, station_blocks):
    return visit(sections=[Section("", station_blocks(MARKUP))])


def test_schedules_share_one_time_scale(station):
    page, _ = station
    track = boxes(page, ".jobs")[0]
    edges = [box[side] for box in boxes(page, ".lane:nth-child(2) .job") for side in ("left", "right")]
    seconds = [40 * (edge - track["left"]) / track["width"] for edge in edges]
    assert seconds == pytest.approx([0, 10, 10, 40, 0, 10], abs=0.05)


def test_the_cursor_tells_what_each_lane_does(station):
    page, troubles = station
    page.get_by_label("Time", exact=True).fill("0.4")
    told = [text.replace(MARKUP, "") for text in page.locator("output").all_text_contents()]
    assert (page.text_content(".clock"), told) == ("16.0 s", ["left: screw · right: cure, cool", ""])
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".clock")).not_to_have_text("16.0 s")
    page.get_by_role("button", name="Pause").click()
    assert troubles == []


def test_markup_in_a_station_stays_text(station):
    page, troubles = station
    assert page.locator(".job").first.text_content() == MARKUP + "lift"
    assert page.locator(".job").first.get_attribute("title").startswith(MARKUP + "lift\n0.0 to 10.0 s")
    assert page.text_content(".node title").startswith(MARKUP + "Text")
    assert page.text_content(".histogram .legendtext") == MARKUP + "Text"
    assert (page.locator("img").count(), troubles) == (0, [])
