"""Which rows are held out."""

import pytest
from samples import over_frame, rows_of

pytestmark = pytest.mark.usefixtures("each_engine")


def test_splits_are_stratified_disjoint_and_seeded(frame):
    sets = over_frame(frame, test=0.2, validation="10%").data.sets
    assert sorted(n for rows in sets.values() for n in rows.numbers) == list(range(1, 101))
    assert rows_of(frame, sets["test"]).kind.value_counts().tolist() == [10, 6, 4]
    assert rows_of(frame, sets["validation"]).kind.value_counts().tolist() == [5, 3, 2]
    assert list(over_frame(frame, test=0.2).data.sets["test"].numbers) == list(sets["test"].numbers)
