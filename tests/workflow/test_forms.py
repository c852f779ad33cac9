from samples import make_documents

import docman


def laid_out(document, kind):
    """The same words, as a list or as a letter."""
    words = document.text.split()
    if kind == "list":
        lines = [f"- {word.upper()}" for word in words]
    else:
        lines = [" ".join(words[start : start + 7]).capitalize() + "," for start in range(0, len(words), 7)]
    return docman.Document(f"{kind}-{document.id}", "", "\n".join(lines))


def test_a_session_goes_by_form_where_the_words_tell_nothing(empty):
    documents = make_documents(subjects=["cooking"], each=120)
    kinds = {one.id: "list" if number % 4 == 0 else "letter" for number, one in enumerate(documents)}
    empty.add(laid_out(one, kinds[one.id]) for one in documents)
    examples = [f"list-cooking-{number}" for number in range(0, 32, 4)]
    offered = empty.isolate("lists", like=examples).next(20)
    assert sum(hit.id.startswith("list") for hit in offered) >= 13  # by chance, 4


def test_form_is_not_built_for_single_paragraphs(empty):
    empty.add(make_documents())
    empty.similar(["space-0"])
    empty.isolate("space", like=["space-0"]).next()
    assert (empty.folder / "cache/space/context").exists()
    assert not (empty.folder / "cache/space/form").exists()
