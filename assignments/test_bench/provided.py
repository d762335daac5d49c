"""What you are given: three classifiers from scikit-learn, and the paper's printed tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

Array = np.ndarray
Classifier = Callable[[Array, Array, Array, int], tuple[Array, Array]]

METRICS = ["auc", "acc", "tpr", "fnr", "fpr", "tnr", "ppv", "npv"]
MODELS = ["knn", "lda", "perceptron"]


# scikit-learn is slow to import, so it waits until a classifier is first used.
def _knn(X_train: Array, y_train: Array, X_test: Array, k: int) -> tuple[Array, Array]:
    from sklearn.neighbors import KNeighborsClassifier

    votes = KNeighborsClassifier(k).fit(X_train, y_train).predict_proba(X_test)[:, 1]
    return (votes > 0.5).astype(int), votes


def _lda(X_train: Array, y_train: Array, X_test: Array, k: int) -> tuple[Array, Array]:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    scores = LinearDiscriminantAnalysis().fit(X_train, y_train).decision_function(X_test)
    return (scores > 0).astype(int), scores


def _perceptron(X_train: Array, y_train: Array, X_test: Array, k: int) -> tuple[Array, Array]:
    from sklearn.linear_model import Perceptron

    scores = Perceptron(random_state=0).fit(X_train, y_train).decision_function(X_test)
    return (scores > 0).astype(int), scores


CLASSIFIERS: dict[str, Classifier] = {"knn": _knn, "lda": _lda, "perceptron": _perceptron}


def classify(
    model: str, X_train: Array, y_train: Array, X_test: Array, k: int
) -> tuple[Array, Array]:
    """Train the named model on labels 0 and 1, and return (predictions, scores) for X_test.

    A higher score speaks more for class 1. k is the number of neighbours; only "knn" uses it.
    """
    return CLASSIFIERS[model](X_train, y_train, X_test, k)


def _table(*rows: list[float]) -> pd.DataFrame:
    return pd.DataFrame(rows, index=MODELS, columns=METRICS)


# Tables 2 and 4 of Lopez-Bernal et al. (2021), exactly as printed.
PRINTED = {
    "cleveland": _table(
        [0.9025, 0.8342, 0.8168, 0.1831, 0.1394, 0.8606, 0.8928, 0.7684],
        [0.9023, 0.8349, 0.8266, 0.1734, 0.1522, 0.8477, 0.8776, 0.7864],
        [0.8481, 0.7840, 0.8265, 0.7812, 0.2187, 0.7407, 0.7815, 0.7407],
    ),
    "wisconsin": _table(
        [0.9862, 0.9657, 0.9807, 0.0193, 0.0423, 0.9577, 0.9266, 0.9890],
        [0.9908, 0.9564, 0.9903, 0.0096, 0.0608, 0.9392, 0.8919, 0.9949],
        [0.9901, 0.9663, 1.0000, 0.0000, 0.0800, 0.9200, 0.8636, 1.0000],
    ),
}
