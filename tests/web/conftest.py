import shutil
import threading
from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
import pytest

from docman.web import create_app, server
from docman.web.app import _add_routes

TOKEN = "test-token"
# The shell is Chromium without its windows and toolbars, and takes far less time for each page.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="session", autouse=True)
def _routes_made_once():
    """Making them takes longer than most tests. They hold no state, which they get from the request's app."""
    routes = []

    def add_routes(app):
        if routes:
            app.routes.extend(routes)
        else:
            built_in = len(app.routes)
            _add_routes(app)
            routes.extend(app.routes[built_in:])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docman.web.app._add_routes", add_routes)
        yield


@pytest.fixture
def filled_template(cached_template):
    return cached_template


@contextmanager
def serving(collection):
    with server.listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        running = server.server_for(create_app(collection, TOKEN, ["archive.example"]))
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            yield address
        finally:
            running.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Serve a collection on loopback, and give its address."""
    with ExitStack() as stack:
        yield lambda collection: stack.enter_context(serving(collection))


@pytest.fixture
def site(serve, collection):
    return serve(collection)


@pytest.fixture
def connect():
    """Make a client for an address, which sends the token unless told not to."""
    with ExitStack() as stack:

        def connect(address, token=TOKEN):
            headers = {"authorization": f"Bearer {token}"} if token else {}
            # Without `verify`, no time goes into loading certificates that plain HTTP does not use.
            client = httpx.Client(
                base_url=address, headers=headers, timeout=60, verify=False, trust_env=False
            )
            return stack.enter_context(client)

        yield connect


@pytest.fixture
def client(site, connect):
    return connect(site)


@pytest.fixture
def stranger(site, connect):
    return connect(site, None)


@pytest.fixture
def taught(collection):
    """The collection with three examples of each of three subjects; football is left unknown."""
    for subject in ("space", "medicine", "cooking"):
        collection.label([f"{subject}-{number}" for number in range(3)], subject)
    return collection


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("needs Chromium on PATH (Debian: apt install chromium-headless-shell)")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)
        yield browser
        browser.close()


@pytest.fixture
def visit(visit_site, site):
    return partial(visit_site, site)


@pytest.fixture
def visit_site(browser):
    """Follow the printed link in a new browser profile. No script may fail, and nothing may be blocked."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    faults = []
    with ExitStack() as stack:

        def visit(site, path="/", **options):
            page = stack.enter_context(browser.new_context(base_url=site, **options)).new_page()
            page.on("pageerror", faults.append)
            page.on(
                "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
            )
            page.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
            page.goto(f"{path}{'&' if '?' in path else '?'}token={TOKEN}")
            return page

        yield visit
    assert not faults
