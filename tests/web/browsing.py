"""What the browser tests do on a page, and read off it."""

from playwright.sync_api import expect


def shown(page):
    id = page.locator("#card").get_attribute("data-id")
    page.wait_for_load_state()  # keys count once the script has run
    return id


def settle(page):
    page.wait_for_selector("body:not([aria-busy])")


def press(page, key):
    page.keyboard.press(key)
    settle(page)


def click(scope, name, role="button"):
    scope.get_by_role(role, name=name, exact=True).click()


def says(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)
    settle(page)


def members(collection):
    return {label.id: label.category for label in collection.labels() if label.verdict == "is"}


def ticked(page):
    return page.locator("[data-tick]:checked").evaluate_all("boxes => boxes.map(box => box.value)")


def listed(page):
    return page.locator("[data-tick]").evaluate_all("boxes => boxes.map(box => box.value)")


def second_tab(page, path):
    other = page.context.new_page()
    other.goto(path)
    return other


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
