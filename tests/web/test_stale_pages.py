"""What is on the screen after a change, a double click, Back, a reload, and work in a second tab."""

from playwright.sync_api import expect
from web.browsing import click, listed, members, press, says, second_tab, shown, ticked


def test_undo_takes_back_the_step_beside_it_and_no_other(visit, taught):
    page = visit("/history")
    forgotten, steps = second_tab(page, "/history"), taught.history()
    page.get_by_role("button", name=f"Undo {steps[1].summary}").dblclick(delay=100)
    says(page, f"Undone: {steps[1].summary}")
    expect(page.locator(".undone")).to_have_text([steps[1].summary])
    assert set(members(taught).values()) == {"space", "cooking"}

    forgotten.get_by_role("button", name=f"Undo {steps[1].summary}").click()
    expect(forgotten.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(forgotten.locator(".undone")).to_have_count(1)
    assert set(members(taught).values()) == {"space", "cooking"}

    taught.redo(steps[1].number)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # as on coming back to the tab
    expect(page.locator(".undone")).to_have_count(0)
    expect(page.get_by_role("status")).to_be_empty()

    page.goto("/")
    page.get_by_role("button", name=f"Undo {steps[0].summary}").click()
    expect(page.locator("tbody .title")).to_have_text(["space", "medicine"])


def test_a_key_means_its_category_after_a_renaming_and_nothing_after_a_merge(visit, taught):
    page = visit("/review")
    asked, choice = shown(page), page.locator("#key-1 span").inner_text()
    other = second_tab(page, f"/category?name={choice}")
    expect(other.locator("main")).to_contain_text("That takes off its 3 labels")
    other.get_by_label("New name").fill("renamed")
    click(other, "Rename")
    says(other, "renamed")
    press(page, "1")
    says(page, "is renamed")
    assert members(taught)[asked] == "renamed"
    assert choice not in [category.name for category in taught.categories()]

    asked, choices = shown(page), page.locator(".choice span").all_inner_texts()
    taught.merge_category(choices[0], choices[1])
    press(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("deleted or merged")
    assert asked not in members(taught)
    assert choices[0] not in page.locator(".choice span").all_inner_texts()


def test_ticks_stay_on_their_documents_and_lists_follow_their_filters(visit, taught):
    page = visit("/search?category=space")
    expect(page.locator(".badge:not(.guess)")).to_have_count(3)
    assert sorted(listed(page)[:3]) == ["space-0", "space-1", "space-2"]
    page.get_by_label("Status").click()
    page.get_by_label("Status").select_option("suggested")
    page.wait_for_url("**status=suggested*")
    total, first = taught.search("category:space status:suggested").total, listed(page)
    expect(page.locator("#count")).to_have_text(f"1–20 of {total} documents")
    for box in page.locator("[data-tick]").all()[1:3]:
        box.check()

    page.locator(".title").first.click()
    click(page, "Confirm space")
    says(page, "is space")
    page.go_back()
    expect(page.locator("#ticked")).to_have_text("2 ticked")
    assert first[0] not in listed(page)
    assert ticked(page) == first[1:3]

    before = listed(page)
    for group, field in (("Tags", "Tag to put them in"), ("Categories", "Category to put them in")):
        click(page, group, "link")
        expect(page.get_by_label(field)).to_be_enabled()
        assert (listed(page), ticked(page)) == (before, first[1:3])

    click(page, "Next", "link")
    expect(page.locator("#ticked")).to_have_text("2 ticked, 2 not on this page")
    later = listed(page)[0]
    page.locator("[data-tick]").first.check()
    page.get_by_label("Category to put them in").fill("far")
    click(page, "Label")
    says(page, "is far")
    assert {id for id, name in members(taught).items() if name == "far"} == {*first[1:3], later}
    expect(page.get_by_label("Category", exact=True)).to_contain_text("far")
    expect(page.locator("#count")).to_contain_text(
        str(taught.search("category:space status:suggested").total)
    )
    page.reload()
    expect(page.locator("#ticked")).to_have_count(1 if listed(page) else 0)
    assert not ticked(page)

    page.goto(page.url.replace("category=space", "category=far").replace("offset=20", "offset=0"))
    click(page, "Undo")
    expect(page.locator("#cause")).to_contain_text("There is no category 'far'")
    expect(page.get_by_label("Category", exact=True)).to_have_value("far")
    click(page, "Redo")
    says(page, "Redone")
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("suggested")
    expect(page.get_by_label("Category", exact=True)).to_have_value("space")


def test_skipped_doubts_are_counted_and_undo_brings_one_back(visit, taught):
    for subject in ("space", "medicine", "cooking"):
        taught.label([f"{subject}-{number}" for number in range(3, 10)], subject)
    taught.label(["space-20"], "cooking")
    taught.label(["cooking-20"], "medicine")
    page, before, doubted = visit("/doubts"), members(taught), []
    for _ in taught.doubts():
        doubted.append(shown(page))
        click(page, "Skip")
        says(page, taught.document(doubted[-1]).title)
    expect(page.locator("#done h2")).to_have_text(f"{len(doubted)} skipped")
    press(page, "ArrowLeft")
    assert (shown(page), members(taught)) == (doubted[-1], before)


def test_a_note_on_a_documents_page_needs_no_session_and_has_its_own_undo(visit, taught):
    page = visit("/document?id=space-9")
    note = page.get_by_label("Note on this document")
    click(page, "Confirm space")
    says(page, "is space")
    note.fill("paid in May")
    note.press("Enter")
    says(page, "note added")
    assert (taught.note("space-9"), taught.sessions()) == ("paid in May", [])
    click(page, "Undo")
    says(page, "Undone")
    expect(note).to_have_value("")
    assert members(taught)["space-9"] == "space"
    click(page, "Redo")
    says(page, "Redone")
    page.reload()
    expect(note).to_have_value("paid in May")
