from random import Random

import pytest
from scipy import stats

from tensorsmith.oracles.timing import RISK, Bar, compare, judge_compile, median_interval
from tensorsmith.oracles.verdict import Kind


def sides(ratio, seed, base_s=1e-3):
    """Noise with a long tail, on a machine whose speed drifts."""
    rng, speed = Random(seed), [1.0]

    def sample(factor):
        speed[0] *= rng.lognormvariate(0, 0.01)
        return base_s * factor * speed[0] * rng.lognormvariate(0, 0.05) * rng.choice([1] * 9 + [4])

    return lambda: sample(ratio), lambda: sample(1)


@pytest.mark.parametrize("count", [8, 16, 32, 256])
def test_the_interval_is_the_narrowest_that_keeps_the_risk(count):
    skipped = median_interval(range(count)).low
    assert 2 * stats.binom.cdf(skipped, count, 0.5) <= RISK
    assert 2 * stats.binom.cdf(skipped + 1, count, 0.5) > RISK


@pytest.mark.parametrize(("ratio", "kind"), [(1, Kind.OK), (0.5, Kind.OK), (1.25, Kind.SLOW)])
def test_noise_and_drift_do_not_decide(ratio, kind):
    assert {compare(*sides(ratio, seed), Bar()).kind for seed in range(200)} == {kind}


def test_a_ratio_at_the_threshold_is_mostly_undecided():
    kinds = [compare(*sides(1.1, seed), Bar()).kind for seed in range(50)]
    assert kinds.count(Kind.UNDECIDED) >= 45


def test_a_slowdown_under_the_floor_is_none():
    assert compare(*sides(3, 0, base_s=2e-6), Bar()).kind is Kind.OK


def test_going_first_is_no_handicap():
    calls = []

    def sample():
        calls.append(None)
        return 2e-3 if len(calls) % 2 else 1e-3

    assert compare(sample, sample, Bar()).kind is not Kind.SLOW


def test_a_compile_must_be_both_long_and_unusual():
    kinds = [judge_compile(*times, Bar(100, 1)).kind for times in [(0.9, 1e-3), (9, 1), (9, 0.01)]]
    assert kinds == [Kind.OK, Kind.OK, Kind.SLOW]
