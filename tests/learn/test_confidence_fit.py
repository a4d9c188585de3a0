import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from texview.learn.confidence import _fit_logistic


@given(
    st.integers(0, 999),
    st.sampled_from([1, 5, 300, 5000]),
    st.sampled_from([0.01, 1, 3]),
    st.sampled_from([1, 8, 1e6]),
)
def test_the_confidence_curve_minimizes_the_penalized_log_loss(seed, count, spread, sharpness):
    random = np.random.default_rng(seed)
    margins = random.normal(spread / 2, spread, count).clip(-3, 3)
    right = random.logistic(size=count) < sharpness * margins
    typical = np.median(margins)
    inputs, signs = (
        np.array([*margins, 0, 0, typical, typical]),
        np.where([*right, True, False, True, False], 1, -1),
    )
    weights = np.array([1] * (count + 2) + [0.5, 0.5])

    def loss(line):
        return weights @ np.logaddexp(0, -signs * (line[0] * inputs + line[1])) + 0.005 * line[0] ** 2

    best = minimize(
        loss,
        [0, 0],
        method="Nelder-Mead",
        options={"xatol": 1e-6, "fatol": 1e-9, "initial_simplex": np.eye(3, 2)},
    ).x
    slope, intercept = _fit_logistic(margins, right)
    if best[0] > 1e-3:
        assert (slope, intercept) == pytest.approx(tuple(best), rel=0.01, abs=0.01)
    else:
        assert slope == pytest.approx(0, abs=0.01)
