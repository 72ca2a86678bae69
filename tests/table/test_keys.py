import numpy as np
import pytest

from judgebias.table.pairing.keys import group, occurrence

RNG = np.random.default_rng(0)
HASHES = RNG.integers(2**64, size=300, dtype=np.uint64)


@pytest.mark.parametrize(
    "keys",
    [
        HASHES[RNG.integers(300, size=1000)],
        # These differ only in bits that the rows' numbers take over while they are sorted.
        HASHES[RNG.integers(3, size=1000)] ^ RNG.integers(8, size=1000, dtype=np.uint64),
        RNG.integers(-5, 5, size=1000),
        RNG.integers(5, size=1000).astype(np.int32),
        np.array([], dtype=np.uint64),
    ],
)
def test_groups_are_numbered_in_the_order_of_their_keys(keys):
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    assert [x.tolist() for x in group(keys)] == [codes.tolist(), first.tolist()]
    assert occurrence(keys).tolist() == [np.sum(keys[:n] == key) for n, key in enumerate(keys)]
