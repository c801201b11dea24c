"""The reports in headless Chromium: ``make test-browser``. CHROMIUM names the program."""

import csv
import math
import os
import re
import shutil

import pytest

import posetra
from helpers import HOSTILE
from samples import SAMPLES, TEAMS, UNKNOWN, sample

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    assert program, "install Chromium, or set CHROMIUM to it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a result's page offline. Any message in the console, or any request, fails the test."""
    trouble, contexts = [], []

    def open_report(result, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda found: trouble.append(found))
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or trouble.append(r.url))
        result.report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert not trouble


def column(within, position):
    return within.locator(f"tbody tr:visible td:nth-child({position})").all_inner_texts()


def choose(page, box, typed):
    page.locator(box).fill(typed)
    page.keyboard.press("Enter")


def listed(page, heading):
    """The section of the answer that has this heading."""
    return page.locator("#answer section", has=page.locator("h3", has_text=re.compile(heading)))


def test_the_search_shows_a_products_links_with_their_ladders(open_report):
    result = sample("shop")
    page = open_report(result)
    assert page.locator("input").count() == 1
    link = result["complements"].to_pylist()[0]
    one, other = link["items"]
    choose(page, "#search", one.upper())
    assert page.locator("#answer h2").inner_text() == one
    first = listed(page, "^Goes with").locator("details").first
    assert first.locator("summary span").inner_text() == other
    counts = first.locator(".ladder > span:nth-child(4n)")
    counts.first.wait_for()
    numbers = [float(text.replace(",", "")) for text in counts.all_inner_texts()]
    ends = link["count"] / link["lift"], link["expected"], link["count"]
    assert "With customers' habits" in first.inner_text() and len(numbers) >= 4
    assert (numbers[0], *numbers[-2:]) == pytest.approx(ends, abs=0.51)
    assert column(page, 1) and all(one in items for items in column(page, 1))
    first.get_by_role("button", name=f"Go to {other}").click()
    assert page.locator("#answer h2").inner_text() == other
    explained = [items for items in result["explained"]["items"].to_pylist() if other in items]
    assert listed(page, "^Explained away").locator("h3 small").inner_text() == str(len(explained))


def test_the_neighbourhood_has_a_line_to_each_partner(open_report):
    result = sample("titanic")
    page = open_report(result)
    choose(page, "#search", "survived=yes")
    rows = result["interactions"].to_pylist()
    pairs = [row["items"] for row in rows if row["size"] == 2 and not row["mirror"]]
    partners = {item for pair in pairs if "survived=yes" in pair for item in pair} - {
        "survived=yes"
    }
    assert set(page.locator(".neighbourhood button").all_inner_texts()) == partners
    assert page.locator(".neighbourhood path").count() == len(partners) > 2


def test_the_search_finds_a_group_and_what_replaces_what(open_report):
    result = sample("shop")
    page = open_report(result)
    link = result["substitutes"].to_pylist()[0]
    page.locator("#search").fill(link["groups"][0])
    page.get_by_role("option").filter(has_text="group").first.click()
    assert " + ".join(link["items"]) in listed(page, "^Replaces").inner_text()
    page.locator("#search").fill("no such thing")
    assert "No finding names that" in page.get_by_role("listbox").inner_text()
    assert not column(page, 1) and not page.locator("#answer").inner_text()


def test_the_search_leads_from_a_product_up_to_the_links_of_its_shelf(open_report):
    result = sample("levels")
    page = open_report(result)
    link = next(row for row in result["interactions"].to_pylist() if row["level"] == "shelf")
    product = next(row for row in result["nodes"].to_pylist() if row["parent"] == link["items"][0])
    choose(page, "#search", product["name"])
    page.locator("#answer .key").get_by_role("button", name=link["items"][0], exact=True).click()
    assert link["items"][1] in listed(page, "^Goes with").locator("summary").first.inner_text()


def test_one_picker_lists_who_is_surely_above_and_below(open_report):
    result = sample("leaderboard")
    page = open_report(result)
    choose(page, "#first", "team h")
    for heading, own, other in (("above", "worse", "better"), ("below", "better", "worse")):
        stated = {row[other] for row in result["comparisons"].to_pylist() if row[own] == "Team H"}
        chips = listed(page, f"^Surely {heading}").get_by_role("button").all_inner_texts()
        assert stated and {text.split(". ", 1)[1] for text in chips} == stated


def test_a_label_of_which_little_is_known_has_no_place_and_no_equals(open_report):
    page = open_report(sample("leaderboard"))
    page.locator("#first").fill(UNKNOWN)
    assert "place" not in page.get_by_role("option").inner_text()
    page.keyboard.press("Enter")
    assert listed(page, "^Too little").count() and not listed(page, "^Cannot be told").count()


def test_the_search_says_so_where_a_product_has_only_explained_links(open_report):
    result = sample("shop")
    linked, explained = (
        {item for items in result[name]["items"].to_pylist() for item in items}
        for name in ("interactions", "explained")
    )
    page = open_report(result)
    for items, is_said in ((explained - linked, True), (linked, False)):
        choose(page, "#search", min(items))
        assert ("No sure link of it" in page.locator("#answer").inner_text()) == is_said


def test_two_pickers_give_the_verdict_the_record_and_what_would_settle_it(open_report):
    result = sample("leaderboard")
    page = open_report(result)
    for verdict, words in (("stated", "is surely above"), ("unsettled", "do not settle")):
        pairs = (row for row in result["pairs"].to_pylist() if row["verdict"] == verdict)
        pair = next(row for row in pairs if row["wins"] > row["losses"] > 0)
        page.locator("#first").fill("")
        page.locator("#second").fill("")
        choose(page, "#first", pair["b"])
        choose(page, "#second", pair["a"])
        text = page.locator("#answer").inner_text()
        assert text.startswith(pair["a"]) and words in text
        assert f"{pair['a']} won {pair['wins']:.0f} and {pair['b']} {pair['losses']:.0f}" in text
    assert f"about {pair['needed']:,} more games between the two would settle it" in text


def as_number(text):
    first = re.sub(r"^[!<] |[,%]", "", text).split("–")[0].split()[0]
    return float(first.replace("∞", "inf"))


SORT_EVERY_COLUMN = """() => [...document.querySelectorAll("th")].map((heading) => {
    const rows = () => [...heading.closest("table").tBodies[0].rows];
    const sort = () => {
        heading.firstChild.click();
        return rows().map((row) => row.cells[heading.cellIndex].textContent);
    };
    return [heading.textContent, heading.className, sort(), sort()];
})"""


@pytest.mark.parametrize("name", ["shop", "titanic", "changes", "leaderboard", "evaluate"])
def test_each_column_sorts_by_what_it_shows(open_report, name):
    page = open_report(sample(name))
    while (more := page.locator(".more:visible")).count():
        more.first.click()
    collator = "new Intl.Collator('en', {numeric: true})"
    for heading, kind, up, down in page.evaluate(SORT_EVERY_COLUMN):
        filled = [text for text in up if text]
        assert up[: len(filled)] == filled and down[: len(filled)] == filled[::-1], heading
        if kind == "t":
            assert page.evaluate(f"(texts) => texts.sort({collator}.compare)", filled) == filled
        else:
            assert list(map(as_number, filled)) == sorted(map(as_number, filled)), heading


def test_the_filter_ignores_accents_and_matches_only_what_is_shown(open_report):
    page = open_report(sample("leaderboard"))
    board = page.locator("section.rows").first
    for typed, found in {
        "CURACAO": TEAMS[:1],
        "tome sao": TEAMS[1:2],
        "tromso": TEAMS[2:3],
    }.items():
        page.get_by_label("Filter the tables").fill(typed)
        assert column(board, 2) == found
    assert board.locator("output").inner_text() == "1 matching row."
    hidden = f"{sample('leaderboard')['leaderboard']['strength'][0].as_py():.5f}"
    page.get_by_label("Filter the tables").fill(hidden)
    assert not column(board, 2)


def test_the_csv_has_every_matching_row_and_no_formula(open_report):
    result = sample("leaderboard")
    page = open_report(result)

    def saved():
        with page.expect_download() as download:
            page.get_by_role("button", name="Save as CSV").first.click()
        assert download.value.suggested_filename == "leaderboard.csv"
        with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
            return {row["label"]: row for row in csv.DictReader(file)}

    rows = saved()
    assert len(rows) >= len(TEAMS) and f"'{TEAMS[3]}" in rows
    for text in (text for row in rows.values() for text in row.values()):
        assert not text.startswith(tuple("=+-@")) or math.isfinite(float(text))
    last = next(row for row in result["leaderboard"].to_pylist() if row["label"] == TEAMS[-1])
    numbers = [float(rows[TEAMS[-1]][name]) for name in ("strength", "interval from")]
    assert numbers == pytest.approx([last["strength"], last["lower"]], abs=0.006)
    page.get_by_label("Filter the tables").fill("curacao")
    assert list(saved()) == TEAMS[:1]


def test_back_undoes_a_choice(open_report):
    result = sample("shop")
    page = open_report(result)
    everything = column(page, 1)
    one, other = result["complements"]["items"][0].as_py()
    for name in (one, other):
        choose(page, "#search", name)
    while page.locator("#search").input_value() != one:
        page.go_back()
    assert page.locator("#answer h2").inner_text() == one
    assert all(one in items for items in column(page, 1))
    page.locator("#search").fill("")
    assert column(page, 1) == everything


def test_the_filter_and_the_order_are_there_after_leaving_and_coming_back(open_report):
    page = open_report(sample("leaderboard"))
    page.get_by_role("button", name="losses").first.click()
    page.get_by_label("Filter the tables").fill("team")
    before = column(page, 2)
    page.wait_for_url(re.compile("filter=team"))
    page.goto("about:blank")
    page.go_back()
    assert page.get_by_label("Filter the tables").input_value() == "team"
    assert column(page, 2) == before


CUT_OFF = (
    "[...document.querySelectorAll('.scroll')].some((box) => box.scrollWidth > box.clientWidth)"
)


def test_hundreds_of_findings_print_as_a_few_sheets_with_every_column(open_report):
    names = [f"A PRODUCT WITH A LONG NAME, 12 OZ, NUMBER {n}" for n in range(40)]
    baskets = [names[: n % 41] for n in range(400)]
    result = posetra.interactions(baskets, max_size=2, all=True, adjust="none")
    assert result["interactions"].num_rows > 700
    page = open_report(result, viewport={"width": 700, "height": 900}, color_scheme="dark")
    page.get_by_role("button", name="Show more").first.click()
    page.emulate_media(media="print")
    assert not page.evaluate(CUT_OFF) and not page.locator("input:visible").count()
    assert brightness(page, "color") < 0.2
    assert 2 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 10


def brightness(page, of):
    colour = page.evaluate(f"getComputedStyle(document.body).{of}")
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765


SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("main *")]
    .filter((part) => part.checkVisibility() && part.textContent.trim())
    .map((part) => parseFloat(getComputedStyle(part).fontSize)))"""


@pytest.mark.parametrize("name", SAMPLES)
def test_each_page_fits_a_phone_and_a_desk_in_both_themes(open_report, name):
    page = open_report(sample(name))
    if page.locator("b.name").count():
        page.locator("b.name").first.click()
        assert page.locator("#answer").inner_text()
    for width, theme in ((390, "dark"), (1280, "light")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(SMALLEST_TEXT) >= 12
        assert (brightness(page, "backgroundColor") < 0.2) == (theme == "dark")
        assert (brightness(page, "color") > 0.8) == (theme == "dark")


def test_a_page_reads_without_its_script(open_report):
    page = open_report(sample("leaderboard"), java_script_enabled=False)
    assert set(column(page, 2)) >= set(TEAMS) and page.locator(".chart .line:visible").count() > 9
    assert not page.locator("input:visible, button:visible").count()


def test_users_text_stays_text(open_report):
    names = [*HOSTILE, '"><img src=x onerror=alert(1)>', "</table></script>", "<!--<script>"]
    page = open_report(posetra.interactions([names, []] * 30, max_size=2))
    for name in names:
        choose(page, "#search", name)
        assert page.locator("#answer h2").inner_text() == name
        assert all(name in items for items in column(page, 1))
    assert not page.locator("img").count()
