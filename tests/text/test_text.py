import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docman.text import GAP, encode, spans, words
from docman.text.encoding import join
from docman.text.languages import detect_language, stems


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Vitamin C, 10mg", ["vitamin", "c", "10mg"]),
        ("Résumé Straße ŁÓDŹ İstanbul", ["resume", "strasse", "lodz", "istanbul"]),
        ("re\u0301sume\u0301 ﬁnal Ｆｕｌｌ", ["resume", "final", "full"]),
        ("Kün\u00addigung—sofort “so”", ["kundigung", "sofort", "so"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("Новый ёж ΟΔΌΣ", ["новый", "еж", "οδοσ"]),
        ("كِتَاب", ["كتاب"]),
        ("北京大学，A股", ["北京", "京大", "大学", "a", "股"]),
        ("ガイド", ["ガイ", "イド"]),
        ("한국어 문서", ["한국어", "문서"]),
        ("snake_case 🙂 \0", ["snake", "case"]),
    ],
)
def test_words_of_any_script(text, expected):
    assert words(text) == expected


def test_spans_point_into_the_original_text():
    text = "Die Straße, 北京大"
    assert [text[start:end] for _, start, end in spans(text)] == ["Die", "Straße", "北京", "京大"]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.text(), st.text(st.characters() | st.sampled_from("a b.é北京\u0301"))), max_size=4)
)
def test_the_fast_path_agrees_with_the_plain_one(documents):
    encoded = encode([title for title, _ in documents], [text for _, text in documents])
    expected = [word for fields in documents for field in fields for word in [*words(field), ""]]
    assert [encoded.words[token] for token in encoded.tokens] == expected


def test_a_selection_holds_no_word_of_the_other_documents():
    chosen = encode(["a", "b", "c"], ["one", "secret", "two one"]).select([2, 0])
    assert [chosen.words[token] for token in chosen.tokens] == ["c", "", "two", "one", "", "a", "", "one", ""]
    assert "secret" not in chosen.words
    assert chosen.words[GAP] == ""


def test_joined_batches_spell_the_same_documents():
    joined = join([encode(["a"], ["one two"]), encode([], []), encode([""], ["two three"])])
    assert [joined.words[token] for token in joined.tokens] == [
        "a",
        "",
        "one",
        "two",
        "",
        "",
        "two",
        "three",
        "",
    ]


def test_stems_follow_the_language():
    assert stems(["kundigungen", "kundigung"], "german") == ["kundig", "kundig"]
    assert stems(["launches"], "english") == ["launch"]
    assert stems(["launches"], "none") == ["launches"]


def test_an_evenly_mixed_collection_keeps_its_language():
    assert detect_language({"und": 100, "the": 20}) == "german"
    assert detect_language({"und": 100, "the": 95}) == "english"
    assert detect_language({"und": 95, "the": 100}, "german") == "german"
