from random import Random

from tensorsmith.graphgen.lists import rearranged


def test_an_item_is_moved_dropped_or_repeated():
    seen = {"".join(rearranged("ab", Random(seed))) for seed in range(200)}
    assert seen == {"ba", "a", "b", "aab", "aba", "bab", "abb"}
    assert rearranged("a", Random(0)) == ["a", "a"]
