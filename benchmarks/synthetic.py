"""Collections of any size, mixed from a real corpus's sentences, with a vocabulary that keeps growing."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path

from corpora import Corpus

CATEGORIES = 20
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def invented_word(chance: random.Random) -> str:
    """A name from a heavy-tailed distribution, so that new ones never stop turning up."""
    rank, word = int(chance.paretovariate(0.15) * 1000) % 10**12, ""
    while rank:
        rank, syllable = divmod(rank, len(SYLLABLES))
        word += SYLLABLES[syllable]
    return word


def write(corpus: Corpus, path: Path, size: int, passages: int) -> list[str]:
    """Write JSON Lines, and return each document's category. A passage is two sentences in a row."""
    chance, by_label = random.Random(0), defaultdict(list)
    for title, text, labels in zip(corpus.titles, corpus.texts, corpus.labels, strict=True):
        if labels:
            by_label[labels[0]].append((labels[0], title, re.split(r"(?<=[.?!])\s+", text)))
    kinds = sorted(by_label.values(), key=len)[-CATEGORIES:]
    sources, truth = [source for kind in kinds for source in kind], []
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            label, title, _ = chance.choice(sources)
            parts = []
            for _, _, sentences in chance.choices(by_label[label], k=passages):
                at = chance.randrange(max(1, len(sentences) - 1))
                parts += [*sentences[at : at + 2], invented_word(chance)]
            print(json.dumps({"id": str(number), "title": title, "text": " ".join(parts)}), file=file)
            truth.append(label)
    return truth
