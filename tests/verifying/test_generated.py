from collections import Counter

from tests.generating import check


def test_the_oracle_never_contradicts_a_verdict():
    statuses = Counter(map(check, range(300)))
    assert statuses["proved"] > 130
    assert statuses["refuted"] > 70
    assert statuses["proved, with no point met"] < 10
