"""The pages in Firefox, which restores forms on Back and on a reload more eagerly than Chromium does.

Playwright needs a build of its own, so this speaks WebDriver BiDi to the installed one.
"""

import json
import re
import shutil
import subprocess
import time
from itertools import count

import pytest
from web.browsing import members
from websockets.sync.client import connect

ENTER = "\ue007"
PATIENCE = 60  # seconds
TICKED = "[...document.querySelectorAll('[data-tick]:checked')].map((box) => box.value)"


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, count()
        self._send("session.new", capabilities={})
        self.new_tab()

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._numbers), "method": method, "params": params}))
        return json.loads(self._socket.recv(PATIENCE)).get("result", {})

    def new_tab(self):
        self.tab = self._send("browsingContext.create", type="tab")["context"]

    def switch_to(self, tab):
        self.tab = tab
        self._send("browsingContext.activate", context=tab)

    def open(self, url):
        self._send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self.tab, wait="complete")

    def back(self):
        self._send("browsingContext.traverseHistory", context=self.tab, delta=-1)

    def read(self, expression):
        """None while the page is loading or busy, or if the expression fails."""
        ready = "document.readyState === 'complete' && !document.body.ariaBusy"
        script = f"JSON.stringify({ready} ? {expression} : null)"
        reply = self._send(
            "script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=False
        )
        return json.loads(reply.get("result", {}).get("value", "null"))

    def expect(self, selector, text=""):
        """Wait until an element has a text."""
        deadline, expression = (
            time.monotonic() + PATIENCE,
            f"document.querySelector({selector!r}).textContent",
        )
        while (found := self.read(expression)) is None or text not in found:
            assert time.monotonic() < deadline, (selector, text, found)
            time.sleep(0.02)

    def click(self, selector):
        self.expect(selector)
        box = self.read(f"document.querySelector({selector!r}).getClientRects()[0]")
        move = {"type": "pointerMove", "x": int(box["x"]) + 5, "y": int(box["y"]) + 5}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def type(self, text):
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def _act(self, kind, actions):
        self._send(
            "input.performActions", context=self.tab, actions=[{"type": kind, "id": kind, "actions": actions}]
        )


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or pytest.skip(
        "needs firefox-esr on PATH (Debian: apt install firefox-esr)"
    )
    (tmp_path / "profile").mkdir()
    command = [
        path,
        "--headless",
        "--no-remote",
        "--profile",
        tmp_path / "profile",
        "--remote-debugging-port=0",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, open_timeout=PATIENCE) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_answers_ticks_back_a_reload_and_a_second_tab(firefox, site, taught):
    before = members(taught)
    firefox.open(f"{site}/review?token=test-token")
    firefox.expect("#card")
    asked = firefox.read("document.getElementById('card').dataset.id")
    firefox.type(f"business{ENTER}")
    firefox.expect("#notice", "is business")
    assert members(taught) == {**before, asked: "business"}
    firefox.reload()
    firefox.click("#key-undo")
    firefox.expect("#notice", "Undone")
    firefox.expect(f"#card[data-id='{asked}']")
    assert members(taught) == before

    firefox.open(f"{site}/search?category=space&status=suggested")
    firefox.click(".hit:nth-child(2) [data-tick]")
    firefox.expect("#ticked", "1 ticked")
    ticked = firefox.read(TICKED)
    firefox.click(".hit .title")
    firefox.click("[aria-label='Confirm space']")
    firefox.expect("#notice", "is space")
    firefox.back()
    firefox.expect("#count", f"of {taught.search('category:space status:suggested').total}")
    firefox.expect("#ticked", "1 ticked")
    assert firefox.read(TICKED) == ticked
    firefox.reload()
    assert firefox.read(TICKED) == ticked
    firefox.type(f"far{ENTER}")
    firefox.expect("#notice", "is far")
    assert [id for id, name in members(taught).items() if name == "far"] == ticked

    first = firefox.tab
    firefox.new_tab()
    firefox.open(f"{site}/history")
    firefox.click("main button")
    firefox.expect(".undone", "is far")
    firefox.switch_to(first)
    firefox.expect("#notice:empty")
    assert "far" not in members(taught).values()
