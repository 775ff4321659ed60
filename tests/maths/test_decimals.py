"""Rounding as it is done on paper."""

import pytest
from samples import one_unit

pytestmark = pytest.mark.usefixtures("each_engine")


def test_pencil_rounding_goes_half_away_from_zero_and_carries_on():
    sim = one_unit([0.125], 0, "linear", round={"y": 2})
    sim.forward(x=[-1], d=[0])
    assert (sim["s[o]"], sim["y[o]"], sim["e[o]"]) == (-0.125, -0.13, 0.13)
