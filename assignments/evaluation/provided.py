"""Ready-made classifiers for the evaluation lesson to judge. You need not change this file."""

import numpy as np


def risk(method: str, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Train "LDA" or "KNN" (with k = 23), and score each test row from 0 to 1 for class 1."""
    # Imported here because it is slow, and none of the answers needs it.
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.neighbors import KNeighborsClassifier

    models = {"LDA": LinearDiscriminantAnalysis(), "KNN": KNeighborsClassifier(23)}
    return models[method].fit(X_train, y_train).predict_proba(X_test)[:, 1]
