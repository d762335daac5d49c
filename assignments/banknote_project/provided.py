"""What you are given: three classifiers from scikit-learn, and the paper's printed table."""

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


# Table 3 of Lopez-Bernal et al. (2021), exactly as printed.
PRINTED = pd.DataFrame(
    [
        [0.9987, 0.9985, 1.0000, 0.0000, 0.0033, 0.9967, 0.9973, 1.0000],
        [0.9996, 0.9762, 0.9999, 0.0001, 0.0506, 0.9494, 0.9574, 0.9999],
        [0.9986, 0.9805, 1.0000, 0.0000, 0.0370, 0.9629, 0.9653, 1.0000],
    ],
    index=MODELS,
    columns=METRICS,
)
