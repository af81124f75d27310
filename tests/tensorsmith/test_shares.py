import pytest

from tensorsmith.campaign.coordinator.shares import FLOOR, Share


def seconds_had(findings_a_second):
    """In two hours, each second going to the back end that has been charged least."""
    shares, had = [Share() for _ in findings_a_second], [0] * len(findings_a_second)
    for _ in range(7200):
        turn = min(range(len(shares)), key=lambda place: shares[place].charged_s)
        shares[turn].spend(1, shares)
        shares[turn].findings += findings_a_second[turn]
        had[turn] += 1
    return had


def test_a_back_end_that_finds_twice_as_much_gets_nearly_twice_the_time():
    rich, poor = seconds_had([0.1, 0.05])
    assert 1.7 < rich / poor < 2


def test_one_that_finds_nothing_keeps_its_floor():
    rich, barren = seconds_had([0.1, 0])
    assert barren / rich == pytest.approx(FLOOR, abs=0.02)
