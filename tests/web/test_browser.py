"""Whole jobs, as a person works through them in Chromium."""

import csv
import re

from files import pdf
from playwright.sync_api import expect
from samples import make_documents, subject_of
from web.browsing import click, hold_back, listed, members, press, says, settle, shown

import docman

UNNAMED_CONTROLS = """() => [...document.querySelectorAll("input:not([type=hidden]), select, button, a")]
    .filter((control) => !(control.ariaLabel || control.labels?.length || control.textContent.trim()))
    .filter((control) => !control.hidden && !control.ariaHidden)
    .map((control) => control.outerHTML)"""


def test_a_first_run_from_an_empty_page_to_a_sorted_collection(visit_site, serve, empty, tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    for document in make_documents(each=8, subjects=("space", "cooking")):
        (folder / f"{document.id}.txt").write_text(f"{document.title}\n{document.text}")
    (folder / "launch.pdf").write_bytes(pdf("The zeppelin rocket reached orbit", "A second page"))
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (folder / "diary.csv").write_text("When,What\nMonday," + "a long day " * 20)
    (folder / "list.csv").write_text("text,label\nA rocket on the moon,space")
    page = visit_site(serve(empty))
    expect(page.locator("main")).to_contain_text(str(empty.uploads))
    browser, box = page.context.new_cdp_session(page), page.locator("#drop").bounding_box()
    dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for event in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": event, "x": box["x"] + 9, "y": box["y"] + 9, "data": dragged}
        )
    expect(page.locator("#tally")).to_have_text("Done. 18 documents added, 2 skipped.")
    expect(page.locator("#skipped-now")).to_contain_text("papers/broken.pdf: damaged")
    expect(page.locator("#skipped-now")).to_contain_text("head the one that holds the text 'text')")
    page.get_by_text("How some files were read").click()
    expect(page.get_by_text("list.csv: its labels are not imported")).to_be_visible()
    assert "--" not in page.locator("#adding").inner_text()
    assert re.search(r"diary.csv.*holds the text &#39;text&#39;\)", page.request.get("/add").text())

    click(page, "Next: name your categories", "link")
    page.get_by_label("Names, with commas").fill("rocket, recipe")
    click(page, "Sort my documents")
    says(page, "2 categories added: “rocket”, “recipe”")
    click(page, "Search", "link")
    page.get_by_label("Words to search for").fill("zeppelin")
    page.keyboard.press("Enter")
    expect(page.locator(".badge")).to_have_text(re.compile(r"rocket\s+suggested"))
    expect(page.locator(".thumbnail img")).to_have_js_property("naturalWidth", 200)
    page.locator(".title").click()
    expect(page.locator("mark")).to_have_text("zeppelin")
    click(page, "Next page", "link")
    expect(page.get_by_role("img", name="Page 2")).to_have_js_property("naturalWidth", 800)


def test_search_then_find_similar_then_label_and_start_a_session(visit, collection):
    page = visit("/search")
    assert "token" not in page.url
    page.get_by_label("Words to search for").fill("orbit AND rocket")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text(f"{collection.search('orbit rocket').total} documents")
    assert {"orbit", "rocket"} >= set(page.locator("mark").all_inner_texts()) != set()

    page.locator("[data-tick]").first.check()
    click(page, "Find similar")
    expect(page.locator("#count")).to_contain_text("Most like")
    boxes, ticked = page.locator("[data-tick]").all(), listed(page)[:4]
    for box in boxes[:3]:
        box.check()
    assert {subject_of(id) for id in ticked} == {"space"}
    page.keyboard.type("space\n")
    expect(page.locator(".badge:not(.guess) bdi")).to_have_text(["space"] * 3)
    assert members(collection) == dict.fromkeys(ticked[:3], "space")

    boxes[3].check()
    page.get_by_label("Category to put them in").fill("moon & more")
    click(page, "Start a session")
    expect(page.get_by_role("heading", level=1)).to_have_text("moon & more")
    assert members(collection)[ticked[3]] == "moon & more"


def test_review_by_keyboard_from_nothing_to_an_export(visit, collection):
    page = visit("/review")
    given = {}
    for _ in range(8):
        id = shown(page)
        given[id] = subject_of(id)
        keys = {choice.split()[1]: choice[0] for choice in page.locator(".choice").all_inner_texts()}
        page.keyboard.type(keys.get(given[id]) or f"{given[id]}\n")
        settle(page)
    assert members(collection) == given
    assert page.locator("#card mark").count()

    skipped = shown(page)
    press(page, "ArrowRight")
    rejected = shown(page)
    press(page, "0")
    assert rejected != skipped
    assert "none" in {label.verdict for label in collection.labels([rejected])}
    page.reload()
    for id in (rejected, skipped):
        press(page, "ArrowLeft")
        assert shown(page) == id
    assert not collection.labels([rejected, skipped])

    click(page, "Overview", "link")
    click(page, "Accept the suggestions for space", "link")
    lines = page.locator(".check").all()
    wrong, unsure = (line.locator("[name=id]").input_value() for line in lines[:2])
    lines[0].get_by_label("Wrong").check()
    lines[0].get_by_label("What it is").fill("Space")
    page.keyboard.press("Enter")
    lines[1].get_by_label("Not sure").check()
    page.reload()
    expect(lines[0].get_by_label("Wrong")).to_be_checked()
    assert lines[0].locator("[name=id]").input_value() == wrong
    expect(page.locator(".check input:checked")).to_have_count(2)
    click(page, "Save: the rest are right")
    expect(page.get_by_role("alert")).to_contain_text("There is already “space”")
    expect(lines[1].get_by_label("Not sure")).to_be_checked()
    expect(lines[0].get_by_label("What it is")).to_have_value("Space")
    lines[0].get_by_label("What it is").fill("odd")
    expect(page.get_by_role("alert").get_by_role("button")).to_have_count(0)
    click(page, "Save: the rest are right")
    says(page, f"{len(lines) - 1} checks saved: {len(lines) - 2} right and 1 wrong")
    assert (members(collection)[wrong], members(collection).get(unsure)) == ("odd", None)
    left_out, *offered = listed(page)
    page.locator("[data-tick]").first.check()
    click(page, "Accept all but the ticked")
    says(page, "accepted as space")
    accepted = {one.id for one in collection.predictions(status="accepted")}
    assert accepted >= set(offered) != set()
    assert not accepted & {left_out, unsure, wrong}

    page.get_by_label("Format").select_option("csv")
    with page.expect_download() as download:
        click(page, "Download")
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 160
    assert {row["category"] for row in rows if row["status"] == "accepted"} == {"space"}
    click(page, "Undo")
    says(page, "Undone")
    expect(page.locator(".legend")).not_to_contain_text("Accepted")
    assert not collection.predictions(status="accepted")


def test_a_session_from_a_query_to_the_border(visit, collection):
    page = visit("/sessions")
    page.get_by_label("Name of the category").fill("food")
    page.get_by_label("A few words").fill("garlic -orbit")
    click(page, "Start")
    noted, session = shown(page), collection.session("food")
    assert [(query.kind, query.text) for query in session.queries()] == [("query", "garlic -orbit")]
    page.get_by_label("Note for").fill("for Sunday")
    click(page, "Skip")
    says(page, "skipped")
    answers = {}
    for key in "yyyn":
        answers[shown(page)] = key == "y"
        press(page, key)
    assert {answer.id: answer.relevant for answer in session.answers()} == answers
    assert session.notes() == {noted: "for Sunday"}
    expect(page.get_by_role("img", name="3 found in 4 read")).to_be_visible()
    expect(page.locator("#advice")).to_have_text(session.status().advice)
    click(page, "1 skipped", "link")
    expect(page.locator(".title")).to_have_text(collection.document(noted).title)

    click(page, "Answers", "link")
    click(page, "Change to yes")
    expect(page.locator(".badge")).to_have_text(["yes"] * 4)

    click(page, "Border", "link")
    page.get_by_label("How many to accept").fill("12")
    click(page, "Check a sample")
    sampled = shown(page)
    press(page, "y" if subject_of(sampled) == "cooking" else "n")
    assert (session.answers()[-1].id, session.answers()[-1].reason) == (sampled, "sample")
    click(page, "Back to the border", "link")
    expect(page.get_by_label("How many to accept")).to_have_value("12")
    page.get_by_label("How many to accept").fill("10")
    click(page, "Accept them and finish")
    says(page, "10 documents")
    expect(page.locator(".badge", has_text="accepted")).to_have_count(10)
    assert {subject_of(one.id) for one in collection.predictions(status="accepted")} == {"cooking"}


def test_fast_keys_never_label_the_wrong_document(visit, taught):
    page, before = visit("/review"), members(taught)
    first, choice = shown(page), page.locator("#key-1 span").inner_text()

    release = hold_back(page, "**/do/label")
    page.keyboard.type("120nuns")
    release()
    says(page, "not counted")
    assert members(taught) == {**before, first: choice}
    assert len(taught.history()) == 4

    second, release = shown(page), hold_back(page, "**/do/label")
    page.keyboard.type("\nmonks")
    release()
    settle(page)
    assert members(taught)[second] == "nuns"
    expect(page.get_by_label("Type a category")).to_have_value("monks")
    page.keyboard.press("Escape")

    third, release = shown(page), hold_back(page, "**/do/label")
    page.keyboard.press("1")
    page.keyboard.press("ArrowLeft")  # an undo waits for the answer that it is about
    release()
    says(page, "Undone")
    assert shown(page) == third
    assert not taught.labels([third])

    for _ in range(3):  # a key that is held down
        page.keyboard.down("1")
        settle(page)
    assert len(members(taught)) == len(before) + 3


def test_a_name_typed_without_its_key_is_a_name(visit, taught):
    page = visit("/review")
    asked, before = shown(page), members(taught)
    page.keyboard.type("business\n")
    says(page, "Created the category 'business'")
    assert members(taught) == {**before, asked: "business"}

    asked = shown(page)
    page.keyboard.type("Business\n")
    expect(page.get_by_role("alert")).to_contain_text("There is already “business”")
    click(page, "Use “business”")
    says(page, "is business")
    assert members(taught)[asked] == "business"

    # These start with keys that answer in a session. A name that starts with a digit is opened with a slash.
    for typed in ("sport", "news", "utilities", "Yachts", "cars", "tax", "/2024 taxes"):
        asked, steps = shown(page), len(taught.history())
        page.keyboard.type(f"{typed}\n")
        says(page, f"is {typed.lstrip('/')}")
        assert (members(taught)[asked], len(taught.history())) == (typed.lstrip("/"), steps + 1)


def test_a_failed_save_is_shown_and_loses_nothing(visit, taught):
    page = visit("/review")
    press(page, "1")
    asked, before = shown(page), members(taught)
    release = hold_back(page, "**/do/label")
    page.keyboard.type("boats\n")
    page.keyboard.press("ArrowLeft")
    release("abort")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert (shown(page), members(taught)) == (asked, before)
    page.keyboard.type("/\n")
    says(page, "is boats")
    assert members(taught) == {**before, asked: "boats"}

    session = taught.isolate("space")
    page.goto("/session?name=space")
    noted, note = shown(page), page.get_by_label("Note for")
    page.route("**/do/note", lambda route: route.abort())
    note.press_sequentially("ask Ann")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("“ask Ann” is not saved yet")
    expect(note).to_have_value("ask Ann")
    page.unroute("**/do/note")
    press(page, "y")
    says(page, "Note saved")
    assert session.notes() == {noted: "ask Ann"}


def test_near_copies_share_an_answer_only_when_asked(visit, taught):
    text = "Invoice for the rocket booster with its payload capsule and thruster, due in May, total "
    taught.add(docman.Document(f"bill-{total}", "Invoice", text + str(total)) for total in (10, 20, 30))
    page = visit("/review?id=bill-10")
    expect(page.get_by_label("Give the same answer to 2 near-copies")).not_to_be_checked()
    press(page, "1")
    assert [id for id in members(taught) if id.startswith("bill")] == ["bill-10"]
    page.goto("/review?id=bill-10")
    page.keyboard.type("+bills\n")
    says(page, "replaces the earlier label")
    assert [members(taught)[f"bill-{total}"] for total in (10, 20, 30)] == ["bills"] * 3


def test_every_page_fits_a_phone_names_its_controls_and_shows_markup_as_text(visit, taught):
    name = "<img src=x onerror=alert(1)>" + "long" * 30
    taught.add([docman.Document("odd", name, f"orbit {name}", {name: name, "url": "javascript:alert(1)"})])
    taught.isolate(name, like=["odd"])
    page = visit("/reviewer", viewport={"width": 320, "height": 568}, color_scheme="dark", has_touch=True)
    page.get_by_label("Name", exact=True).fill("Zoë")
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text("You are Zoë")
    sessions = [f"/session{part}?name={name}" for part in ("", "/answers", "/border")]
    others = ["/", "/start", "/search?q=onerror", "/document?id=odd", f"/category?name={name}", "/checks"]
    for path in [*others, *sessions, "/review?id=odd"]:
        assert page.goto(path).ok
        assert path == "/checks" or "<img src=x" in page.locator("main").inner_text()
        assert page.locator("main img, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
        assert page.evaluate(UNNAMED_CONTROLS) == []

    page.goto("/review")
    for control in [*page.locator("#answers button").all(), page.get_by_label("Type a category")]:
        expect(control).to_be_in_viewport(ratio=1)
    assert page.locator("#card .text").bounding_box()["y"] + 40 < page.locator("#answers").bounding_box()["y"]
