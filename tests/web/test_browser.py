"""The three workflows, as a person works through them in Chromium."""

import csv
import json

from playwright.sync_api import expect
from samples import subject_of

import docman

UNNAMED_CONTROLS = """() => [...document.querySelectorAll("input:not([type=hidden]), select, button, a")]
    .filter((control) => !(control.ariaLabel || control.labels?.length || control.textContent.trim()))
    .map((control) => control.outerHTML)"""


def shown(page):
    return json.loads(page.locator("#card").get_attribute("data-body"))["ids"][0]


def settle(page):
    page.wait_for_selector("body:not([aria-busy])")


def press(page, key):
    page.keyboard.press(key)
    settle(page)


def members(collection):
    return {label.id: label.category for label in collection.labels() if label.verdict == "is"}


def hold_back(page, pattern):
    """Keep requests waiting, as a slow server would. Returns the call that lets them go."""
    held = []
    page.route(pattern, lambda route: held.append(route))

    def release(outcome="continue_"):
        while not held:
            page.wait_for_timeout(10)
        page.route(pattern, lambda route: route.continue_())
        for route in held:
            getattr(route, outcome)()

    return release


def test_search_then_find_similar_then_label_and_start_a_session(visit, collection):
    page = visit("/search")
    assert "token" not in page.url
    page.get_by_label("Words to search for").fill("orbit AND rocket")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text(f"{collection.search('orbit rocket').total} documents")
    assert {"orbit", "rocket"} >= set(page.locator("mark").all_inner_texts()) != set()

    page.locator("[data-tick]").first.check()
    page.get_by_role("button", name="Find similar").click()
    expect(page.locator("#count")).to_contain_text("Most like")
    boxes = page.locator("[data-tick]").all()
    for box in boxes[:3]:
        box.check()
    ticked = [box.get_attribute("value") for box in boxes[:4]]
    assert {subject_of(id) for id in ticked} == {"space"}
    page.keyboard.type("cspace\n")
    expect(page.locator(".badge")).to_have_text(["space"] * 3)
    assert members(collection) == dict.fromkeys(ticked[:3], "space")

    boxes[3].check()
    page.get_by_label("Category to put them in").fill("moon & more")
    page.get_by_role("button", name="Start a session").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("moon & more")
    assert members(collection)[ticked[3]] == "moon & more"


def test_review_by_keyboard_from_nothing_to_an_export(visit, collection):
    page = visit("/review")
    given = {}
    for _ in range(8):
        id = shown(page)
        given[id] = subject_of(id)
        keys = {choice.split()[1]: choice[0] for choice in page.locator(".choice").all_inner_texts()}
        page.keyboard.type(keys.get(given[id]) or f"c{given[id]}\n")
        settle(page)
    assert members(collection) == given
    assert page.locator("#card mark").count()

    skipped = shown(page)
    press(page, "s")
    rejected = shown(page)
    press(page, "n")
    assert rejected != skipped
    assert "none" in {label.verdict for label in collection.labels([rejected])}
    for id in (rejected, skipped):
        press(page, "u")
        assert shown(page) == id
    assert not collection.labels([rejected, skipped])

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="Accept the suggestions for space").click()
    page.get_by_role("button", name="Accept all").click()
    expect(page.get_by_text("accepted as space")).to_be_visible()
    page.get_by_label("Format").select_option("csv")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 160
    assert {row["category"] for row in rows if row["status"] == "accepted"} == {"space"}
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert not collection.predictions(status="accepted")


def test_a_session_from_a_few_words_to_the_border(visit, collection):
    page = visit("/sessions")
    page.get_by_label("Name of the category").fill("food")
    page.get_by_label("A few words").fill("garlic recipe")
    page.get_by_role("button", name="Start").click()
    noted = shown(page)
    page.get_by_label("Note on this document").fill("for Sunday")
    page.get_by_role("button", name="Skip").click()
    settle(page)
    answers = {}
    for key in "yyyn":
        answers[shown(page)] = key == "y"
        press(page, key)
    session = collection.session("food")
    assert {answer.id: answer.relevant for answer in session.answers()} == answers
    assert session.notes() == {noted: "for Sunday"}
    expect(page.get_by_role("img", name="3 found in 4 read")).to_be_visible()
    expect(page.locator("#advice")).to_have_text(session.status().advice)

    page.get_by_role("link", name="Border").click()
    page.get_by_role("link", name="Check a sample").click()
    sampled = shown(page)
    press(page, "y" if subject_of(sampled) == "cooking" else "n")
    assert (session.answers()[-1].id, session.answers()[-1].reason) == (sampled, "sample")
    page.get_by_role("link", name="Back to the border").click()
    page.get_by_label("How many to accept").fill("12")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Accept 12 and finish").click()
    expect(page.get_by_text("12 accepted unread")).to_be_visible()
    assert {subject_of(one.id) for one in collection.predictions(status="accepted")} == {"cooking"}


def test_fast_keys_never_label_the_wrong_document(visit, taught):
    page, before = visit("/review"), members(taught)
    first, choice = shown(page), page.locator("#key-1 span").inner_text()

    release = hold_back(page, "**/api/label")
    page.keyboard.type("12nscnuns")  # the name that follows the c must not be taken for keys
    release()
    settle(page)
    assert members(taught) == {**before, first: choice}
    assert len(taught.history()) == 4
    expect(page.get_by_role("status")).to_contain_text("not counted")

    second, release = shown(page), hold_back(page, "**/api/label")
    page.keyboard.type("\ncmonks")
    release()
    settle(page)
    assert members(taught)[second] == "nuns"
    expect(page.get_by_label("Type a category")).to_have_value("monks")
    page.keyboard.press("Escape")

    third, release = shown(page), hold_back(page, "**/api/label")
    page.keyboard.type("1u")  # an undo waits for the answer that it is about
    release()
    expect(page.get_by_role("status")).to_contain_text("Undone")
    settle(page)
    assert shown(page) == third
    assert not taught.labels([third])

    for _ in range(3):  # a key that is held down
        page.keyboard.down("1")
        settle(page)
    assert len(members(taught)) == len(before) + 3


def test_a_failed_save_is_shown_and_loses_nothing(visit, taught):
    page = visit("/review")
    press(page, "1")
    asked, before = shown(page), members(taught)
    release = hold_back(page, "**/api/label")
    page.keyboard.type("cboats\nu")
    release("abort")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert (shown(page), members(taught)) == (asked, before)
    page.keyboard.type("c\n")
    settle(page)
    assert members(taught) == {**before, asked: "boats"}
    expect(page.get_by_role("alert")).to_be_empty()

    answered = shown(page)
    page.route("**/review", lambda route: route.abort())
    press(page, "n")
    expect(page.get_by_role("alert")).to_contain_text("Saved, but")
    press(page, "1")
    assert "none" in {label.verdict for label in taught.labels([answered])}


def test_near_copies_share_an_answer_only_when_asked(visit, taught):
    text = "Invoice for the rocket booster with its payload capsule and thruster, due in May, total "
    taught.add(docman.Document(f"bill-{total}", "Invoice", text + str(total)) for total in (10, 20, 30))
    page = visit("/review?id=bill-10")
    expect(page.get_by_label("Give the same answer to 2 near-copies")).not_to_be_checked()
    press(page, "1")
    assert [id for id in members(taught) if id.startswith("bill")] == ["bill-10"]
    page.goto("/review?id=bill-10")
    page.keyboard.type("acbills\n")
    settle(page)
    assert [members(taught)[f"bill-{total}"] for total in (10, 20, 30)] == ["bills"] * 3
    expect(page.get_by_role("status")).to_contain_text("replaces the earlier label")


def test_every_page_fits_a_phone_names_its_controls_and_shows_markup_as_text(visit, taught):
    name = "<img src=x onerror=alert(1)>" + "long" * 30
    taught.add([docman.Document("odd", name, f"orbit {name}", {name: name, "url": "javascript:alert(1)"})])
    taught.isolate(name, like=["odd"])
    page = visit("/reviewer", viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.get_by_label("Name", exact=True).fill("Zoë")
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text("You are Zoë")
    sessions = [f"/session{part}?name={name}" for part in ("", "/answers", "/border")]
    for path in [
        "/",
        "/search?q=onerror",
        "/review?id=odd",
        "/document?id=odd",
        f"/category?name={name}",
        *sessions,
    ]:
        assert page.goto(path).ok
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.locator("main img, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate(UNNAMED_CONTROLS) == []
