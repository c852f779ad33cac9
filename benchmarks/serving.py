"""Wall time of the HTTP API's calls, and from a key press to the next document in Chromium."""

from __future__ import annotations

import argparse
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import corpora
import httpx
import numpy as np
from corpora import Corpus
from playwright.sync_api import Page, sync_playwright
from speed import seconds
from subject import Subject

import docman

TOKEN = secrets.token_urlsafe()
LABELS_A_CATEGORY = 10
SESSION_READS = 2000
SKIPS_EVERY = 5
READING_MS = 300  # between a document and its answer; nobody reads faster
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

# Resolves after the frame that shows another card has been drawn, with the time since the key went down.
STOPWATCH = """() => {
    window.lap = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        const answered = document.getElementById("card").dataset.id;
        const observer = new MutationObserver(() => {
            if (document.getElementById("card").dataset.id === answered) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - timeStamp) / 1000)));
        });
        observer.observe(document.body, { childList: true, subtree: true });
    }, { once: true, capture: true }));
}"""


def teach(collection: docman.Collection, corpus: Corpus) -> None:
    """Give the review its categories, start a session for the last of them, and read far into the first."""
    names, random = corpus.common_labels(), np.random.default_rng(0)
    for name in names:
        collection.label(
            map(str, random.choice(np.flatnonzero(corpus.members(name)), LABELS_A_CATEGORY)), name
        )
    collection.isolate("new", like=[str(corpus.members(names[-1]).argmax())], group="tags")
    session, members = collection.isolate("wanted", group="tags"), corpus.members(names[0])
    session.mark(str(members.argmax()), True)
    for _ in range(10):
        offered = [hit.id for hit in session.next(min(SESSION_READS, len(corpus) // 4) // 10)]
        for relevant in (True, False):
            session.mark([id for id in offered if members[int(id)] == relevant], relevant)


@contextmanager
def served(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "docman", "-C", str(folder), "serve", "--port", "0"]
    environment = {**os.environ, "DOCMAN_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().partition("/?")[0]
        finally:
            server.terminate()


def report(name: str, times: list[float]) -> None:
    median, high, worst = 1000 * np.percentile(times, [50, 95, 100])
    print(f"{name:<32} {median:6.0f} {high:6.0f} {worst:6.0f}", flush=True)


def time_keys(site: str, corpus: Corpus, turns: int) -> None:
    """Answer truthfully, as far as the keys allow."""
    common, *_, rare = corpus.common_labels()
    long_session, turn = "/session?name=wanted&group=tags&", count()

    def in_review(page: Page, truth: list[str]) -> str:
        candidates = page.locator(".choice span").all_inner_texts()
        return next((str(key) for key, name in enumerate(candidates, 1) if name in truth), "0")

    def asking_for(wanted: str) -> Callable[[Page, list[str]], str]:
        return lambda _, truth: "ny"[wanted in truth]

    def skipping(page: Page, truth: list[str]) -> str:
        return asking_for(common)(page, truth) if next(turn) % SKIPS_EVERY else "s"

    def lap(page: Page, choose: Callable[[Page, list[str]], str]) -> float:
        id = page.locator("#card").get_attribute("data-id")
        key = choose(page, corpus.labels[int(id)])
        page.wait_for_timeout(READING_MS)
        page.evaluate(STOPWATCH)
        page.keyboard.press(key)
        return page.evaluate("lap")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_BROWSER
        ).new_page()
        for name, path, choose in (
            ("key, review", "/review?", in_review),
            ("key, new session", "/session?name=new&group=tags&", asking_for(rare)),
            ("key, long session", long_session, asking_for(common)),
            ("key, long session with skips", long_session, skipping),
            ("key, sample at the border", f"{long_session}cut={SESSION_READS}&", asking_for(common)),
        ):
            page.goto(f"{site}{path}token={TOKEN}")
            report(name, [lap(page, choose) for _ in range(turns)])


def time_calls(site: str, corpus: Corpus, turns: int) -> None:
    client = httpx.Client(base_url=site, headers={"authorization": f"Bearer {TOKEN}"}, timeout=None)
    rows, session = count(), {"name": "wanted", "group": "tags"}

    def get(path: str, **query: object) -> None:
        client.get(path, params=query).raise_for_status()

    def post(path: str, query: dict[str, str] | None = None, **body: object) -> None:
        client.post(path, params=query, json=body).raise_for_status()

    def label() -> None:
        post("/api/label", ids=[row := next(rows)], category=corpus.labels[row][0])

    def mark() -> None:
        post("/api/session/mark", session, ids=[next(rows)], relevant=False)

    def long_words() -> str:
        return " OR ".join(
            [word for word in corpus.texts[next(rows)].split() if word.isalpha() and word[5:]][:3]
        )

    # A call that reads a model follows a change that it has to take into account.
    calls: dict[str, tuple[Callable[[], None] | None, Callable[[], None]]] = {
        "search": (None, lambda: get("/api/search", q=long_words() or "*")),
        "similar": (None, lambda: get("/api/similar", id=next(rows))),
        "classify a text": (None, lambda: post("/api/classify", text=corpus.texts[next(rows)])),
        "predictions, 1,000": (None, partial(get, "/api/predictions", limit=1000)),
        "label": (None, label),
        "undo": (label, partial(post, "/api/undo")),
        "queue after a label": (label, partial(get, "/api/queue", limit=1)),
        "session's next after a mark": (mark, partial(get, "/api/session/next", limit=1, **session)),
        "overview page after a label": (label, partial(get, "/")),
        "add a document": (None, lambda: post("/api/documents", documents=[{"text": long_words()}])),
    }
    for name, (before, call) in calls.items():
        times = []
        for _ in range(turns):
            if before:
                before()
            times.append(seconds(call))
        report(name, times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="arxiv")
    parser.add_argument("--corpora", type=Path, required=True, help="a folder of NAME.jsonl.gz files")
    parser.add_argument(
        "--turns", type=int, default=50, help="key presses; each call is made a fifth as often"
    )
    options = parser.parse_args()
    corpus = corpora.load(options.corpora, options.name)
    subject = Subject(corpus)
    with subject.fresh() as collection:
        teach(collection, corpus)
        with served(collection.folder) as site:
            print(f"{f'{len(corpus):,} documents, in ms':<32} median    95%  worst")
            time_keys(site, corpus, options.turns)
            time_calls(site, corpus, max(1, options.turns // 5))


if __name__ == "__main__":
    main()
