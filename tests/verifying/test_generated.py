from collections import Counter

import pytest

from tests.generating import check


@pytest.mark.parametrize("first", [0, 100, 200])
def test_the_oracle_never_contradicts_a_verdict(first):
    statuses = Counter(map(check, range(first, first + 100)))
    assert statuses["proved"] > 40
    assert statuses["refuted"] > 20
