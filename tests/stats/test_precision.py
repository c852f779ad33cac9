import numpy as np
import pytest

from docman.stats.error_curves import forecast, lowest_plausible
from docman.stats.precision import NOTHING_FILED, Checks, checks_needed, find_proof, interval, poor_categories


def world(random, size, floors, taught=1):
    """Guesses whose errors fall with the margin, down to each category's floor."""
    category, margin = random.integers(len(floors), size=size), np.sort(random.uniform(0.15, 1.4, size))
    right = random.random(size) > np.array(floors)[category] + 1 / (1 + np.exp(8 * margin))
    return Checks(np.arange(size), category, margin, right, ~right, np.full(size, taught))


def filed(checks, pool, promise=0.95):
    rates = forecast(checks.margin, checks.right, np.ones(checks.size), pool.margin)
    lowest = lowest_plausible(pool.margin, rates, promise)
    return pool.margin >= find_proof(checks, pool.margin, promise, lowest=lowest).threshold


def test_the_numbers_that_the_manual_gives():
    assert [checks_needed(errors, 0.95) for errors in range(3)] == [45, 77, 105]


@pytest.mark.parametrize(("floor", "least", "most"), [(0.002, 36, 40), (0.09, 0, 4), (0.2, 0, 0)])
def test_filing_starts_only_where_the_promise_can_be_kept(floor, least, most):
    random = np.random.default_rng(0)
    pool = world(random, 5000, [floor] * 3)
    chosen = [filed(world(random, 150, [floor] * 3), pool) for _ in range(40)]
    precisions = [pool.right[some].mean() for some in chosen if some.any()]
    assert least <= len(precisions) <= most
    assert floor > 0.05 or min(precisions) >= 0.95


def test_a_few_clean_checks_or_only_hard_ones_earn_nothing():
    random = np.random.default_rng(1)
    pool, many = world(random, 3000, [0, 0]), world(random, 2000, [0, 0])
    assert not filed(many.take(slice(1000, None, 25)), pool).any()
    assert not filed(many.take(many.margin < 0.3), pool).any()


def test_checks_of_the_clearest_guesses_do_not_speak_for_the_others():
    random = np.random.default_rng(1)
    pool, many = world(random, 3000, [0]), world(random, 2000, [0])
    assert 0.95 < find_proof(many.take(many.margin > 1), pool.margin, 0.95).threshold < 1.05


def test_an_open_check_is_an_error_for_the_lower_bound_alone():
    margins, right = np.linspace(1, 1.4, 50), np.arange(50) % 10 > 0
    checks = Checks(np.arange(50), np.zeros(50, int), margins, right, np.zeros(50, bool), np.ones(50, int))
    assert find_proof(checks, margins, 0.95).threshold == NOTHING_FILED
    assert interval(checks, margins).low < 0.85 and interval(checks, margins).high == 1


def test_a_model_that_has_learned_twice_as_much_gets_a_fresh_test():
    random = np.random.default_rng(2)
    pool, early = world(random, 3000, [0]), world(random, 40, [0.5], taught=20)
    later = world(random, 150, [0], taught=20)
    assert find_proof(early.joined(later), pool.margin, 0.95).threshold == NOTHING_FILED
    later = later._replace(taught=2 * later.taught)
    assert find_proof(early.joined(later), pool.margin, 0.95).threshold < 0.6


def test_errors_weigh_more_once_hand_picking_has_halved_the_pile():
    margins, right = np.linspace(1, 1.4, 400), np.arange(400) % 50 != 25
    checks = Checks(np.arange(400), np.zeros(400, int), margins, right, ~right, np.ones(400, int))
    assert find_proof(checks, margins, 0.95).threshold == 1
    assert find_proof(checks, margins, 0.95, worth=0.5).threshold == NOTHING_FILED


def test_a_handful_of_checks_gives_no_estimate():
    pool = world(np.random.default_rng(5), 3000, [0.5, 0.5])
    assert interval(pool.take(slice(100, None, 600)), pool.margin) is None
    assert interval(pool.take(slice(100, None, 500)), pool.margin) is not None


def test_a_poor_category_is_singled_out():
    checks = world(np.random.default_rng(2), 400, [0, 0, 0, 0, 0.3])
    assert poor_categories(checks.take(checks.margin > 0.5), 0.95).tolist() == [4]


def test_a_higher_promise_files_less():
    random = np.random.default_rng(3)
    pool, checks = world(random, 5000, [0.02]), world(random, 1000, [0.02])
    loose, usual, strict = (filed(checks, pool, promise).sum() for promise in (0.8, 0.95, 0.995))
    assert loose > usual > strict == 0


def test_the_interval_holds_the_truth_and_narrows():
    random = np.random.default_rng(4)
    pool = world(random, 20_000, [0.05, 0.05])
    few, many = ([interval(world(random, n, [0.05] * 2), pool.margin) for _ in range(30)] for n in (40, 600))
    for intervals in (few, many):
        assert sum(one.low <= pool.right.mean() for one in intervals) >= 27
        assert sum(one.high >= pool.right.mean() for one in intervals) >= 27
    assert max(one.high - one.low for one in many) < min(one.high - one.low for one in few)


def test_many_errors_among_close_calls_keep_the_clearest_guesses_in_doubt():
    answered, margins = np.full(200, 0.3), np.linspace(0.15, 1.5, 1000)
    rates = forecast(answered, np.arange(200) % 2 == 0, np.ones(200), margins)
    assert rates[-1] > 0.15 * rates.mean() > 0.015
