"""Measure docman beside its peers on real labelled collections. See docs/benchmarks.md."""

from __future__ import annotations

import argparse
import importlib
import json
import math
from pathlib import Path
from statistics import fmean, geometric_mean

import corpora

# Shares are averaged plainly, and ratios geometrically.
SHARES = (
    "filed_",
    "promise_",
    "stop_",
    "likely_",
    "share_",
    "macro_f1",
)
TOPICAL = ["20ng", "reuters", "ohsumed-single", "bbc", "de-10kgnad-test", "zh-thucnews-titles"]
DEFAULTS = {
    "sorting": TOPICAL,
    "names": [*TOPICAL[:5], "tobacco3482"],
    "senders": ["sroie"],
    "views": ["tobacco3482", "enron-genre", "20ng", "reuters", "ohsumed-single"],
    "filing": ["20ng", "ohsumed-single", "bbc", "tobacco3482"],
    "similar": TOPICAL,
    "isolation": ["sr-*", "20ng", "reuters"],
    "strains": ["20ng", "bbc", "arxiv"],
    "tags": ["reuters", "arxiv"],
    "topics": TOPICAL,
    "forest": TOPICAL,
    "expansion": TOPICAL,
    "pruning": ["arxiv"],
    "stopping": ["sr-*"],
    "session_habits": ["20ng", "ohsumed-single", "bbc", "tobacco3482"],
    "border": ["20ng", "reuters"],
    "repeated": ["20ng"],
    "shortlist": ["20ng", "reuters", "sr-radjenovic"],
    "distractions": ["20ng", "ohsumed-single"],
    "descriptions": ["20ng", "bbc", "de-10kgnad-test"],
    "long_documents": ["arxiv"],
    "speed": ["arxiv"],
    "search": ["arxiv"],
    "dates": ["sroie", "cuad"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=DEFAULTS)
    parser.add_argument("names", nargs="*", help="corpus names or glob patterns")
    parser.add_argument("--corpora", type=Path, required=True, help="a folder of NAME.jsonl.gz files")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    job, figures = importlib.import_module(options.job), {}
    for pattern in options.names or DEFAULTS[options.job]:
        paths = sorted(options.corpora.glob(f"{pattern}.jsonl.gz"))
        if not paths:
            parser.error(f"no corpus {pattern!r} in {options.corpora}")
        for path in paths:
            corpus = corpora.load(options.corpora, path.name.removesuffix(".jsonl.gz"))
            for name, value in job.measure(corpus, options.seeds).items():
                if not math.isnan(value):  # NaN: nothing to judge on this corpus
                    figures.setdefault(name, []).append(value)
    summary = {
        name: round(fmean(values) if name.startswith(SHARES) else geometric_mean(values), 3)
        for name, values in figures.items()
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
