import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from texview.learn.confidence import _fit_logistic


@given(
    st.integers(0, 999),
    st.sampled_from([1, 5, 300, 5000]),
    st.sampled_from([0.01, 1, 3]),
    st.sampled_from([1, 8, 1e6]),
)
def test_the_confidence_curve_is_scikit_learns(seed, count, spread, sharpness):
    random = np.random.default_rng(seed)
    margins = random.normal(spread / 2, spread, count).clip(-3, 3)
    right = random.logistic(size=count) < sharpness * margins
    typical = np.median(margins)
    inputs = np.array([*margins, 0, 0, typical, typical])[:, None]
    model = LogisticRegression(C=100, tol=1e-10, max_iter=1000)
    model.fit(inputs, [*right, True, False, True, False], sample_weight=[1] * (count + 2) + [0.5, 0.5])
    slope, intercept = _fit_logistic(margins, right)
    if model.coef_[0, 0] > 1e-3:
        assert (slope, intercept) == pytest.approx(
            (model.coef_[0, 0], model.intercept_[0]), rel=0.01, abs=0.01
        )
    else:
        assert slope == pytest.approx(0, abs=0.01)
