import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman.evaluation import scoring
from docman.evaluation.truth import Truth
from docman.reports import Series, line_plot

QUICK = {"methods": ["centroids"], "trials": 2}


def with_column(collection, value):
    collection.add(replace(one, metadata={"Kind": value(one.id)}) for one in make_documents())
    return collection


def label(collection, subjects, each=10, **options):
    for subject in subjects:
        collection.label([f"{subject}-{number}" for number in range(each)], subject, **options)


def sizes(evaluation):
    return {one.category: one.documents for one in evaluation.classifiers[0].categories}


def dump(collection):
    with closing(sqlite3.connect(collection.folder / "docman.db")) as db:
        return list(db.iterdump())


def test_every_method_beats_chance_and_nothing_changes(collection):
    before = dump(with_column(collection, subject_of))
    evaluation = collection.evaluate("kind", trials=1, replay=10)
    assert (evaluation.documents, evaluation.examples, evaluation.tested) == (160, 40, 120)
    assert tuple(one.method for one in evaluation.classifiers) == docman.METHODS
    assert min(one.accuracy.mean for one in evaluation.classifiers) > 0.8
    assert [one.method for one in evaluation.clusterings] == ["k-means", "hac", "true categories"]
    assert all(one.nmi > 0.8 and one.within > one.between for one in evaluation.clusterings)
    assert dump(collection) == before


def test_no_method_sees_the_answers_of_the_test(collection):
    random = np.random.default_rng(0)
    evaluation = with_column(collection, lambda id: f"class {random.integers(4)}").evaluate(
        "Kind", trials=1, replay=60
    )
    assert max(one.accuracy.mean for one in evaluation.classifiers) < 0.42
    assert max(curve.accuracy[-1].mean for curve in evaluation.curves) < 0.42


def test_figures_of_known_outcomes():
    true = np.array([0, 0, 0, 1])
    truth = Truth(np.arange(6), np.array([0, 0, 0, 0, 1, 1]), ["a", "b"], False, False, [])
    score = scoring.classifier_score("m", [(true, true), (true, np.array([0, 1, 1, 1]))], truth)
    assert score.accuracy == docman.Spread(0.75, pytest.approx(0.5 / 2**0.5), 0.5, 1)
    assert score.macro_f1.lowest == pytest.approx(0.5)
    assert score.categories[0] == docman.CategoryScore("a", 4, 1, pytest.approx(2 / 3), pytest.approx(0.8))
    assert score.confusions == (docman.Confusion("a", "b", 1, pytest.approx(1 / 3)),)


def test_labels_are_the_truth_with_none_of_these_as_a_class(collection):
    label(collection, ["space", "medicine"])
    collection.label(["football-0"], "football")
    collection.label([f"cooking-{number}" for number in range(8)], None)
    collection.reject(["football-1"], "space")
    evaluation = collection.evaluate(methods=["default"], trials=2)
    assert sizes(evaluation) == {"medicine": 10, "space": 10, "(none of these)": 8}
    assert (evaluation.examples, evaluation.tested) == (14, 14)
    assert evaluation.classifiers[0].accuracy.mean > 0.9
    assert "rule some categories out: 1" in evaluation.notes[0]
    assert "only one document: football" in evaluation.notes[1]
    assert sizes(collection.evaluate(category="space", **QUICK)) == {"space": 10, "(none of these)": 20}


def test_a_tag_is_judged_alone(collection):
    label(collection, ["space", "cooking"], group=docman.TAGS)
    collection.reject([f"medicine-{number}" for number in range(6)], "space", group=docman.TAGS)
    with pytest.raises(docman.InputError, match="--category"):
        collection.evaluate(group=docman.TAGS)
    evaluation = collection.evaluate(group=docman.TAGS, category="space", **QUICK)
    assert sizes(evaluation) == {"space": 10, "(none of these)": 6}


def test_a_column_with_lists_blanks_and_copies(collection):
    cells = {"space": ["space"], "medicine": " medicine ", "cooking": ["space", "cooking"], "football": ""}
    with_column(collection, lambda id: cells[subject_of(id)])
    collection.add([replace(make_documents()[0], id="copy", metadata={"Kind": "space"})])
    evaluation = collection.evaluate("Kind", **QUICK)
    assert sizes(evaluation) == {"medicine": 40, "space": 40}
    assert "several categories: 40" in evaluation.notes[0]
    assert "copies left out: 1" in evaluation.notes[1]
    assert sizes(collection.evaluate("Kind", category="space", **QUICK)) == {
        "space": 80,
        "(none of these)": 80,
    }


def test_the_replay_learns_and_a_seed_repeats_it(collection):
    with_column(collection, subject_of)
    evaluation = collection.evaluate("Kind", replay=1000, **QUICK)
    assert collection.evaluate("Kind", replay=1, **QUICK) == collection.evaluate("Kind", replay=1, **QUICK)
    assert {(curve.labels[0], curve.labels[-1]) for curve in evaluation.curves} == {(4, 80)}
    svm = evaluation.curves[-1]
    assert svm.macro_f1[0].mean + 0.03 < svm.macro_f1[-1].mean


def test_the_smallest_collection_that_can_be_evaluated(empty):
    empty.add(make_documents(2, ["space", "cooking"]))
    label(empty, ["space", "cooking"], each=2)
    evaluation = empty.evaluate(trials=1, replay=5)
    assert (evaluation.examples, evaluation.tested, evaluation.curves[0].labels) == (2, 2, (2,))


def test_documents_without_words_are_refused(empty):
    texts = ["the", "of", "and", "the of"]
    empty.add(docman.Document(text=text, metadata={"kind": at % 2}) for at, text in enumerate(texts))
    with pytest.raises(docman.InputError, match="no words"):
        empty.evaluate("kind")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "two categories.*docman review"),
        ({"column": "Knid"}, "no column 'Knid'.*Kind"),
        ({"column": "Kind", "category": "zoo"}, "No document has 'zoo'.*cooking"),
        ({"column": "Kind", "group": "tags"}, "only one"),
        ({"methods": ["magic"]}, "no method 'magic'.*svm"),
        ({"trials": 0}, "1 to 100 trials"),
        ({"replay": -1}, "0 or more"),
    ],
)
def test_bad_requests(collection, options, message):
    with pytest.raises(docman.DocmanError, match=message):
        with_column(collection, subject_of).evaluate(**options)


def test_the_command_prints_tables_and_a_report_in_which_names_are_text(collection, run):
    with_column(collection, lambda id: f"<script>{subject_of(id)}")
    options = ["evaluate", "--column", "Kind", "--method", "svm", "--trials", 2]
    printed = run(*options, "--replay", 4, "--report", "report.html").stdout
    (score,) = json.loads(run(*options, "--json").stdout)["classifiers"]
    assert f"svm     {score['accuracy']['mean']:.3f} ±" in printed
    assert all(f"<script>{subject}" in printed for subject in SUBJECTS)
    assert "█" in printed
    html = Path("report.html").read_text(encoding="utf-8")
    assert (html.count("<svg"), html.count("<script"), html.count("&lt;script&gt;space") > 0) == (2, 0, True)
    run(*options, "--report", ".docman/docman.db", status=2)
    assert "--overwrite" in run(*options, "--report", "report.html", status=1).stderr
    assert Path("report.html").read_text(encoding="utf-8") == html


def test_a_plot_puts_points_on_its_axes():
    svg = ElementTree.fromstring(line_plot([Series("a & b", [0, 50, 100], [0, 0.5, 1])], "x", "y"))
    assert svg.find("polyline").get("points") == "64.0,292.0 340.0,152.0 616.0,12.0"
    assert {"a & b", "100", "0.2"} <= {text.text for text in svg.iter("text")}
