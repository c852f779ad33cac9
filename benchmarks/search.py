"""A page of hits with snippets, as a speed-up over tantivy. Run it with `uv run --with tantivy`."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Callable
from functools import partial
from statistics import median

import tantivy
from corpora import Corpus
from speed import seconds
from subject import Subject

PAGE = 20
FIELDS = ["title", "text"]


def queries(corpus: Corpus, count: int) -> dict[str, list[str]]:
    """Consecutive words of titles. No title is used twice, so that no query is helped by its twin."""
    starts = [title.lower().split()[1:4] for title in corpus.titles]
    usable = [words for words in starts if len(words) == 3 and "".join(words).isalpha()]
    drawn = random.Random(0).sample(usable, 3 * count)
    either, both, phrases = drawn[::3], drawn[1::3], drawn[2::3]
    return {
        "words": [" OR ".join(words) for words in either] + [" AND ".join(words) for words in both],
        "phrases": [f'"{first} {second}"' for first, second, _ in phrases],
    }


def tantivy_pages(corpus: Corpus, folder: str) -> Callable[[str], object]:
    """Index the corpus, and return a function from a query to its snippets."""
    builder = tantivy.SchemaBuilder()
    for name in FIELDS:
        builder.add_text_field(name, stored=True, tokenizer_name="en_stem")
    index = tantivy.Index(builder.build(), path=folder)
    with index.writer() as writer:
        for title, text in zip(corpus.titles, corpus.texts, strict=True):
            writer.add_document(tantivy.Document(title=title, text=text))
    index.reload()
    searcher = index.searcher()

    def page(text: str) -> object:
        query = index.parse_query(text, FIELDS)
        generator = tantivy.SnippetGenerator.create(searcher, query, index.schema, "text")
        found = [searcher.doc(address) for _, address in searcher.search(query, PAGE).hits]
        return list(map(generator.snippet_from_doc, found))

    return page


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as folder, Subject(corpus).fresh() as collection:
        peer_page = tantivy_pages(corpus, folder)

        def page(text: str) -> object:
            return [hit.snippet for hit in collection.search(text, PAGE)]

        page('index OR "built first"')
        for kind, texts in queries(corpus, 20 * seeds).items():
            own, peer = [], []
            for text in texts:  # in turn, so that a slow spell of the machine falls on both
                own.append(seconds(partial(page, text)))
                peer.append(seconds(partial(peer_page, text)))
            print(f"{corpus.name}, {kind}: {median(own) * 1e3:.1f} ms; tantivy {median(peer) * 1e3:.1f} ms")
            figures[f"{kind}_vs_tantivy"] = median(peer) / median(own)
    return figures
