"""The twelve classifiers of the study, put together from scikit-learn and scipy."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import triang
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

KNN = [f"knn {metric} {k}" for metric in ("euclidean", "manhattan") for k in (1, 2, 3, 4)]
SOFT_SET = ["soft midrange", "soft mean"]
BAYES = ["bayes normal", "bayes triangular"]
NAMES = [*KNN, *SOFT_SET, *BAYES]
WEIGHTS = np.array([0.1, 0.0, 0.5, 0.4])  # the paper's, for the soft set


def classify(name: str, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Train the classifier called `name` on rows of four features, and label those of X_test."""
    X_train, y_train, X_test = np.asarray(X_train), np.asarray(y_train), np.asarray(X_test)
    if name not in NAMES:
        raise ValueError(f"There is no classifier {name!r}. Choose from {NAMES}.")
    if name in KNN:
        _, metric, k = name.split()
        model = KNeighborsClassifier(int(k), metric=metric, algorithm="kd_tree")
        return model.fit(X_train, y_train).predict(X_test)
    if name in SOFT_SET:
        if name == "soft midrange":
            X_train, y_train = _corners(X_train, y_train)
        column = WEIGHTS.reshape(-1, 1)
        return NearestCentroid().fit(X_train @ column, y_train).predict(X_test @ column)
    model = GaussianNB(var_smoothing=0).fit(X_train, y_train)
    labels = model.predict(X_test)
    if name == "bayes triangular":
        base = np.sqrt(24 * model.var_)
        logs = triang.logpdf(X_test[:, None], 0.5, model.theta_ - base / 2, base)
        logs = logs.sum(axis=2) + np.log(model.class_prior_)
        labels = np.where(np.isfinite(logs.max(axis=1)), model.classes_[logs.argmax(1)], labels)
    return labels


def _corners(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two opposite corners of the box around each class: their centroid is its midrange."""
    labels = np.unique(y)
    boxes = [KDTree(X[y == label]) for label in labels]
    return np.vstack([(box.mins, box.maxes) for box in boxes]), labels.repeat(2)
