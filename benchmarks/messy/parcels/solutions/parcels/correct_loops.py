"""The parcels assignment in plain Python."""

import math
from itertools import accumulate

import matplotlib.pyplot as plt
import numpy as np
from reference import parcels, sizes


def postage(grams: np.ndarray) -> list[int]:
    return [3 + 2 * math.ceil(weight / 1000) for weight in grams]


def column_means(X: np.ndarray) -> list[float]:
    return [sum(X[:, column]) / X.shape[0] for column in range(X.shape[1])]


class Scaler:
    def fit(self, X: np.ndarray) -> "Scaler":
        self.means = column_means(X)
        self.spreads = [math.sqrt(square) for square in column_means((X - self.means) ** 2)]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.array([(row - self.means) / self.spreads for row in X])


def draw_running_total(grams: np.ndarray) -> plt.Axes:
    plt.plot(range(1, len(grams) + 1), list(accumulate(grams)), marker="o")
    plt.xlabel("parcels")
    return plt.gca()


clean = parcels[parcels["length"].notna() & parcels["grams"].notna()].copy()
total_grams = sum(weight for weight in clean["grams"])
prices = list(postage(np.array(clean["grams"])))
scaled = np.array(Scaler().fit(sizes).transform(sizes))
after_wrapping = "unchanged"
