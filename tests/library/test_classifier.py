"""`BoltzmannClassifier` behaves as scikit-learn expects, on data as people have it."""

import numpy as np
import pytest

import bmlib as bm

pytest.importorskip("sklearn")
pd = pytest.importorskip("pandas")

from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs  # noqa: E402
from sklearn.decomposition import PCA  # noqa: E402
from sklearn.exceptions import NotFittedError  # noqa: E402
from sklearn.model_selection import GridSearchCV, train_test_split  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import OneHotEncoder, StandardScaler  # noqa: E402
from sklearn.utils.estimator_checks import check_estimator  # noqa: E402


@pytest.fixture(scope="module")
def wine():
    """A data frame whose columns run from tenths to thousands, and string labels."""
    data = load_wine(as_frame=True)
    names = pd.Series(data.target_names[data.target])
    return train_test_split(data.data, names, random_state=0, stratify=names)


def test_check_estimator():
    results = check_estimator(bm.BoltzmannClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_data_frames_string_labels_and_unscaled_features(wine):
    train, test, train_names, test_names = wine
    model = bm.BoltzmannClassifier(random_state=0).fit(train, train_names)
    assert model.score(test, test_names) > 0.9
    assert list(model.feature_names_in_) == list(train.columns)
    rescaled = bm.BoltzmannClassifier(random_state=0).fit(train * 1024 - 5, train_names)
    assert (rescaled.predict(test * 1024 - 5) == model.predict(test)).all()


def test_in_a_pipeline_in_a_grid_search(wine):
    train, test, train_names, test_names = wine
    steps = make_pipeline(StandardScaler(), PCA(4), bm.BoltzmannClassifier(8, random_state=0))
    search = GridSearchCV(steps, {"boltzmannclassifier__epochs": [1, 100]}, cv=2)
    search.fit(train, train_names)
    assert search.best_params_ == {"boltzmannclassifier__epochs": 100}
    assert search.score(test, test_names) > 0.85


@pytest.mark.parametrize("hidden", [(), (64,), (32, 32)])
def test_digits(hidden):
    train, test, y, test_y = train_test_split(*load_digits(return_X_y=True), random_state=0)
    model = bm.BoltzmannClassifier(hidden, random_state=0).fit(train, y)
    assert model.score(test, test_y) > 0.9


def test_its_network_gives_its_answers_after_saving(wine, tmp_path):
    train, test, train_names, _ = wine
    model = bm.BoltzmannClassifier(8, random_state=0).fit(train, train_names)
    model.network_.save(tmp_path / "net.npz")
    inputs = model.scaler_.transform(test.to_numpy())
    outputs = bm.predict(bm.Network.load(tmp_path / "net.npz"), inputs, bm.MeanField())
    assert (model.classes_[outputs.argmax(axis=1)] == model.predict(test)).all()


@pytest.mark.parametrize(
    "setting", [{"hidden_layer_sizes": 0}, {"epochs": 0}, {"batch_size": 1.5}, {"rate": -1}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises((TypeError, ValueError), match=next(iter(setting))):
        bm.BoltzmannClassifier(**setting).fit(np.eye(2), [0, 1])


@pytest.mark.parametrize("wild", [1e4, -1e9])
def test_one_wild_row_does_not_spoil_the_rest(wild):
    x, y = load_iris(return_X_y=True)
    model = bm.BoltzmannClassifier(random_state=0).fit(np.r_[x, [[wild] * 4]], np.r_[y, 0])
    assert model.score(x, y) > 0.93
    np.testing.assert_array_equal(
        model.scaler_.data_range_.round(9), (2 * np.ptp(x, axis=0)).round(9)
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rare_class_that_wild_values_mark_is_found(sign):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 100, (2000, 4)), np.arange(2000) % 1000 < 37
    x[y, 0] = sign * rng.uniform(5000, 9000, y.sum())
    said = bm.BoltzmannClassifier(random_state=0).fit(x[:1000], y[:1000]).predict(x[1000:])
    assert (said == y[1000:]).all()


def test_a_hundred_classes():
    x, y = make_blobs(3000, 5, centers=100, cluster_std=0.5, random_state=1)
    model = bm.BoltzmannClassifier(random_state=0).fit(x[:2000], y[:2000])
    assert model.score(x[2000:], y[2000:]) > 0.99


@pytest.mark.parametrize(("classes", "spread"), [(2, 0.5), (2, 1.5), (5, 1), (5, 3)])
def test_it_is_right_about_as_often_as_it_says(classes, spread):
    """Each class is a unit normal about its own axis, so Bayes's rule is a softmax."""
    rng = np.random.default_rng(classes)
    y = rng.integers(classes, size=6000)
    x = rng.normal(size=(6000, classes)) + spread * np.eye(classes)[y]
    truth = np.exp(spread * x[3000:]) / np.exp(spread * x[3000:]).sum(axis=1, keepdims=True)
    said = bm.BoltzmannClassifier(random_state=0).fit(x[:3000], y[:3000]).predict_proba(x[3000:])
    sure, right = said.max(axis=1), truth[np.arange(3000), said.argmax(axis=1)]
    assert np.abs(np.bincount((10 * sure).astype(int), sure - right)).sum() / 3000 < 0.05


def test_labels_that_it_can_only_memorise_leave_it_unsure():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(1200, 50)), rng.integers(2, size=1200)
    said = bm.BoltzmannClassifier(random_state=0).fit(x[:200], y[:200]).predict_proba(x[200:])
    assert said.max(axis=1).mean() < 0.62


def test_sparse_features_are_as_good_as_dense_ones():
    colours = np.array([["red"], ["green"], ["blue"]] * 33 + [["rare"]])
    table, y = OneHotEncoder().fit_transform(colours), np.isin(colours.ravel(), ["red", "rare"])
    sparse, dense = (
        bm.BoltzmannClassifier(4, random_state=0).fit(x, y).predict_proba(x)
        for x in (table, table.toarray())
    )
    np.testing.assert_array_equal(sparse, dense)
    assert (sparse.argmax(axis=1) == y).all()


def test_a_failed_fit_leaves_the_classifier_as_it_was():
    model = bm.BoltzmannClassifier(2, epochs=0)
    with pytest.raises(ValueError, match="epochs"):
        model.fit(np.eye(2), [0, 1])
    with pytest.raises(NotFittedError):
        model.predict(np.eye(2))
    before = model.set_params(epochs=5).fit(np.eye(2), [0, 1]).predict_proba(np.eye(2))
    with pytest.raises(ValueError, match="Unknown label type"):
        model.fit(np.eye(3), [0.1, 0.2, 0.3])
    np.testing.assert_array_equal(model.predict_proba(np.eye(2)), before)
