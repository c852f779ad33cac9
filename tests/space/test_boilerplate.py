import random

import numpy as np
import pytest
from samples import make_documents, subject_of

import docman
from docman.space import boilerplate
from docman.text import encode
from docman.text.encoding import document_bounds

FOOTER = "to leave this list send a message to the owner and read our terms of use"
OWN_WORDS = 30


def own_text(number):
    return " ".join(f"word{number}x{place}" for place in range(OWN_WORDS))


def weights_by_document(texts, titles=None):
    tokens = encode(titles or [""] * len(texts), texts).tokens
    weights = boilerplate.Boilerplate(boilerplate.fit([tokens])).token_weights(tokens)
    starts = document_bounds(tokens)[1:-1]
    parts = zip(np.split(weights, starts), np.split(tokens, starts), strict=True)
    return [its_weights[its_tokens != 0] for its_weights, its_tokens in parts]


def test_a_footer_counts_for_little_and_the_rest_in_full():
    weights = weights_by_document([f"{own_text(n)} {FOOTER}" for n in range(40)])[0]
    assert (weights[:OWN_WORDS] == 1).all()
    assert weights[OWN_WORDS:] == pytest.approx((4 / 40) ** 2)


@pytest.mark.parametrize(
    "texts",
    [
        pytest.param([f"{own_text(n)} {FOOTER}" for n in range(4)], id="quoted by a few"),
        pytest.param([f"{own_text(n)} thank you for your letter" for n in range(40)], id="a stock phrase"),
        pytest.param([f"{own_text(0)} {FOOTER}"] * 40, id="exact copies"),
        pytest.param([f"{FOOTER} " * 40, own_text(1)], id="repeated within one document"),
        pytest.param(["", "one"], id="too short"),
    ],
)
def test_what_is_not_boilerplate(texts):
    assert (np.concatenate(weights_by_document(texts)) == 1).all()


def test_a_form_letter_is_about_its_repeated_text():
    letter = " ".join(map(own_text, range(4)))
    assert weights_by_document([f"customer{n} {letter}" for n in range(40)])[0].min() > 0.8


def test_a_lists_name_in_titles_goes_with_its_footer():
    titles = [f"Re: [garden] subject{n}" for n in range(40)] + [f"Invoice number{n}" for n in range(40)]
    texts = [f"{own_text(n)} {FOOTER}" for n in range(40)] + [own_text(n) for n in range(40, 80)]
    weights = weights_by_document(texts, titles)
    assert weights[0][:3] == pytest.approx([0.01, 0.01, 1])
    assert (weights[-1] == 1).all()


def test_a_sample_finds_the_footer_of_the_last_batches(monkeypatch):
    monkeypatch.setattr(boilerplate, "SAMPLE_TOKENS", 2000)
    texts = [own_text(n) + f" {FOOTER}" * (n >= 160) for n in range(200)]
    tokens = encode([""] * 200, texts).tokens
    fitted = boilerplate.fit(np.split(tokens, document_bounds(tokens)[7:-1:7]))
    last_word = boilerplate.Boilerplate(fitted).token_weights(tokens)[-2]
    assert last_word == pytest.approx((4 / 40) ** 2)


def test_find_similar_and_sessions_follow_the_subject_and_not_the_list(empty):
    footers = [" ".join(f"list{number}word{place}" for place in range(40)) for number in range(5)]
    pick = random.Random(0).choice
    empty.add(docman.Document(one.id, one.title, f"{one.text}\n{pick(footers)}") for one in make_documents())
    assert {subject_of(hit.id) for hit in empty.similar(["space-0"], 20)} == {"space"}
    assert {subject_of(hit.id) for hit in empty.isolate("space", like=["space-0"]).next(20)} == {"space"}
