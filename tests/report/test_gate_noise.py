import numpy as np
import pytest

from gcbench.report.gate.noise import Gate
from gcbench.report.options import DEFAULT_TOLERANCE

GATE = Gate(measures=4, tolerance=DEFAULT_TOLERANCE)


def alarms(old, new, gate=GATE):
    old, new = np.asarray(old, dtype=float), np.asarray(new, dtype=float)
    return gate.limits(old, new).is_breached_by(new)


def false_alarm_rate(methods, old_seeds, new_seeds):
    checks = [any(alarms(draw(old_seeds), draw(new_seeds)) for draw in methods) for _ in range(1000)]
    return np.mean(checks)


@pytest.mark.parametrize("seeds", [(3, 3), (10, 3), (2, 2), (5, 1)], ids=str)
def test_a_whole_check_raises_under_one_false_alarm_in_20(seeds):
    generator = np.random.default_rng(0)
    methods = [lambda n, sd=sd: generator.normal(180, sd, n) for sd in (2, 10, 25, 50)]
    assert false_alarm_rate(methods, *seeds) <= 0.05


def test_nor_do_skewed_seeds_exact_ties_or_weak_methods_raise_more():
    generator = np.random.default_rng(0)
    methods = [
        lambda n: generator.normal(180, 3, n) - 80 * (generator.random(n) < 0.05),
        lambda n: 200 - generator.exponential(20, n),
        lambda n: generator.choice([164.0, 166.0], n),
        lambda n: generator.normal(15, 10, n),
    ]
    assert false_alarm_rate(methods, 3, 3) <= 0.05


@pytest.mark.parametrize("measures", [1, 500])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([95, 73, 87], [95, -5, -5]),
        ([95, 73, 87], [400, 30, 30]),
        ([60, 120, 180], [170, 0, 0]),
        ([150, 90], [150, 140, 3, 2, 1]),
        ([100], [0, 0]),
    ],
)
def test_a_collapse_of_most_seeds_is_caught_in_a_check_of_any_size(old, new, measures):
    assert alarms(old, new, Gate(measures, DEFAULT_TOLERANCE))


def test_half_of_the_seeds_are_not_most():
    assert not alarms([95, 73, 87], [95, 90, -5, -5])


def test_most_seeds_may_fall_far_short_of_a_collapse_if_the_baseline_is_steady():
    assert alarms([179, 180, 181, 180, 180], [181, 140, 141])


@pytest.mark.parametrize("deviation", [5, 15])
@pytest.mark.parametrize("seeds", [(3, 3), (10, 3), (5, 1), (1, 1)], ids=str)
def test_a_collapse_is_caught(seeds, deviation):
    generator = np.random.default_rng(0)
    draws = [
        (generator.normal(180, deviation, seeds[0]), generator.normal(60, deviation, seeds[1]))
        for _ in range(400)
    ]
    assert np.mean([alarms(old, new) for old, new in draws]) >= 0.95


def test_an_erratic_collapse_cannot_hide_in_its_own_variance():
    assert alarms([178, 180, 182], [0, 120, 10])
    assert not alarms([178, 180, 182], [179, 20, 181])


def test_the_tolerance_is_the_floor_when_seeds_agree():
    assert not alarms([180] * 3, [176] * 3)
    assert alarms([180] * 3, [174] * 3)
