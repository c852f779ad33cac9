import numpy as np
import pytest

from docman.stats.border import Cuts, best_level
from docman.stats.stopping import Outlook, may_miss, proven_remaining


def all_drawn(relevant):
    return np.ones(len(relevant), bool)


@pytest.mark.parametrize(("found", "allowed"), [(18, 0), (19, 1), (37, 1), (38, 2), (95, 5)])
def test_how_many_may_be_missed(found, allowed):
    assert may_miss(found, 0.95) == allowed


def test_the_proven_bound_holds_at_every_look_under_a_useless_ranking():
    random, broken = np.random.default_rng(0), 0
    for _ in range(150):
        order = random.permutation(300) < 5
        looks = np.flatnonzero(order)  # just before each find, where the bound is lowest
        bounds = [proven_remaining(order[:at], all_drawn(order[:at]), 300 - at, 0.7) for at in looks]
        broken += any(bound < order[at:].sum() for at, bound in zip(looks, bounds, strict=True))
    assert 0 < broken <= 0.3 * 150


def test_the_proven_bound_is_near_the_hypergeometric_one_and_ignores_picks():
    relevant = np.zeros(500, bool)
    # Half the documents were read without a find: five or more members would all have hidden 3% of the time.
    assert 4 <= proven_remaining(relevant, all_drawn(relevant), 500, 0.95) <= 9
    assert proven_remaining(relevant, ~all_drawn(relevant), 500, 0.95) == 500


def test_a_steady_trickle_of_finds_forbids_stopping_and_is_estimated():
    relevant = (np.arange(1000) < 50) | (np.arange(1000) % 50 == 0)
    ahead = Outlook(relevant, all_drawn(relevant), 1000, 0.95, 0.95)
    assert 10 <= ahead.remaining <= 25 <= ahead.most_remaining <= ahead.proven_remaining
    assert ahead.more_reads > 700


def test_the_forecast_of_reading_comes_true():
    def after(read):
        relevant = np.arange(read) < 100
        return Outlook(relevant, all_drawn(relevant), 5000 - read, 0.95, 0.95)

    more = after(300).more_reads
    assert after(300 + more // 2).most_remaining > 5
    assert after(300 + more).most_remaining <= 5


def test_members_found_by_other_means_make_a_short_dry_spell_no_proof():
    relevant = np.arange(240) < 200
    assert Outlook(relevant, ~relevant, 10_000, 0.95, 0.95).most_remaining > may_miss(200, 0.95)


def test_samples_find_a_border_and_the_intervals_hold_the_truth():
    places = np.arange(5000)
    members = np.random.default_rng(0).random(5000) < 0.97 / (1 + (places / 400) ** 5)
    checked = np.array([], int)
    for _ in range(12):
        cuts = Cuts(5000, checked, members[checked], found=0)
        checked = np.union1d(checked, cuts.ranks_to_check(5, None))
    cut = cuts.best()
    precision, recall, _ = cuts.quality(cut, 0.95)
    assert 300 < cut < 550
    assert precision[1] <= members[:cut].mean() <= precision[2] < precision[1] + 0.4
    assert recall[1] <= members[:cut].sum() / members.sum() <= recall[2]
    assert cuts.quality(5000, 0.95).recall.tolist() == [1, 1, 1]


def test_an_empty_list_has_one_cut_and_nothing_to_check():
    cuts = Cuts(0, np.array([3]), np.array([True]), found=4)
    assert (cuts.best(), len(cuts.ranks_to_check(5, None))) == (0, 0)


def test_the_best_level_lies_between_members_and_the_rest():
    assert best_level(np.array([5.0, 0, 4, 1, 3]), np.array([1, 0, 1, 0, 1], bool)) == 2


@pytest.mark.parametrize(
    ("finds", "size", "dry_reads"),
    [(100, 2000, 200), (10, 2000, 500), (100, 200, 40), (100, 100_000, 500), (1000, 100_000, 1000)],
)
def test_how_long_a_dry_stretch_must_be(finds, size, dry_reads):
    def is_dry(reads):
        relevant = np.arange(finds + reads) < finds
        return Outlook(relevant, all_drawn(relevant), size - len(relevant), 0.95, 0.95).is_dry

    assert is_dry(dry_reads)
    assert not is_dry(dry_reads // 2)


@pytest.mark.parametrize("target", [0.3, 0.8, 0.95])
def test_the_quick_test_of_the_target_agrees_with_the_bound(target):
    answers = np.random.default_rng(0).random(600) < 0.9 / (1 + (np.arange(600) / 60) ** 3)
    met = []
    for read in range(20, 600, 29):
        outlook = Outlook(answers[:read], all_drawn(answers[:read]), 600 - read, target, 0.95)
        met.append(outlook.most_remaining <= may_miss(answers[:read].sum(), target))
        assert (outlook.more_reads == 0) == met[-1]
        assert outlook.is_dry == (outlook.more_reads_to_dry == 0)
    assert met[-1] and not met[0]
