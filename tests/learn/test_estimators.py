import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import texview
from tests.sets import CLASSES, texture, write
from texview import TextureClassifier, TextureFeatures, TexviewError

IMAGES = [texture(kind, seed) for seed in range(4) for kind in CLASSES]
LABELS = list(CLASSES * 4)


def test_lists_arrays_and_paths_give_the_same_features(tmp_path):
    paths = [write(tmp_path / f"{number}.png", image) for number, image in enumerate(IMAGES)]
    expected = [texview.describe(image, "iccd", radius=2) for image in IMAGES]
    for given in (IMAGES, np.array(IMAGES), paths, np.array(paths, str)):
        np.testing.assert_array_equal(TextureFeatures("iccd", radius=2).fit_transform(given), expected)


def test_queries_may_differ_in_size_depth_and_color():
    classifier = TextureClassifier("lbp").fit(IMAGES, LABELS)
    queries = [texture("bars", 9, 64), texture("dots", 9) / 255, texture("grain", 9, gray=True)]
    assert list(classifier.predict(queries)) == list(CLASSES)
    assert classifier.kneighbors([IMAGES[4].astype(np.uint16) << 8])[0] == 0


def test_they_run_in_pipelines_and_searches_on_two_processes():
    pipeline = make_pipeline(TextureFeatures("lbp", points=8), StandardScaler(), KNeighborsClassifier(1))
    assert list(cross_val_score(pipeline, np.array(IMAGES), LABELS, cv=2, n_jobs=2)) == [1, 1]
    grid = {"descriptor": ["lbp", "contrast"], "bins": [1]}
    search = GridSearchCV(TextureClassifier(), grid, cv=2, n_jobs=2).fit(IMAGES, LABELS)
    assert list(search.cv_results_["mean_test_score"]) == [1, pytest.approx(1 / 3)]
    assert list(search.predict(IMAGES[:3])) == list(CLASSES)


def test_a_clone_has_the_parameters_and_no_training():
    original = TextureClassifier("lbp-lab", k=3, xyz_matrix=np.eye(3)).fit(IMAGES, LABELS)
    copy = clone(original)
    assert is_classifier(copy)
    assert repr(copy) == repr(original)
    with pytest.raises(NotFittedError):
        copy.predict(IMAGES)


@pytest.mark.parametrize("descriptor", ["robust", "iccd", "robust+0.5*hsv", "lbp+2*contrast"])
def test_a_fitted_classifier_survives_pickling(descriptor):
    classifier = TextureClassifier(descriptor).fit(IMAGES[:9], np.arange(9) % 3)
    restored = pickle.loads(pickle.dumps(classifier))
    assert list(restored.predict(IMAGES[9:])) == [0, 1, 2]
    np.testing.assert_allclose(restored.kneighbors(IMAGES[9:], 4), classifier.kneighbors(IMAGES[9:], 4))


def test_each_neighbor_is_listed_once():
    distances, indices = TextureClassifier().fit(IMAGES, LABELS).kneighbors(IMAGES[:2], 12)
    assert (np.sort(indices) == np.arange(12)).all()
    assert (np.diff(distances) >= 0).all()
    assert list(indices[:, 0]) == [0, 1]


def test_parameters_set_after_fitting_wait_for_the_next_fit():
    classifier = TextureClassifier("lbp").fit(IMAGES, LABELS).set_params(descriptor="hsv")
    assert classifier.score(IMAGES, LABELS) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TextureClassifier(radus=3), "no parameter 'radus'"),
        (lambda: TextureClassifier("iccd", radius=0).fit(IMAGES, LABELS), "radius"),
        (lambda: TextureClassifier().fit(IMAGES, LABELS[1:]), "one label for each of the 12"),
        (lambda: TextureFeatures("hsv").transform(IMAGES[0]), "in a list"),
        (lambda: TextureFeatures("hsv").transform("a.png"), "in a list"),
        (lambda: TextureFeatures("hsv").transform([]), "no images"),
        (lambda: TextureClassifier("hsv").fit(IMAGES, LABELS).kneighbors(IMAGES, 13), "at most 12"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(TexviewError, match=message):
        call()


@pytest.mark.parametrize("k", [1, 3])
def test_probabilities_sum_to_one_and_favor_the_prediction(k):
    classifier = TextureClassifier("lbp", k=k).fit(IMAGES[:9], LABELS[:9])
    shares = classifier.predict_proba(IMAGES[8:])
    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-5)
    assert list(classifier.classes_[shares.argmax(axis=1)]) == LABELS[8:]
