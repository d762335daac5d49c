"""The answers to the parcels assignment."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

parcels = pd.read_csv("data/parcels.csv").rename(columns={"weight": "grams"})
sizes = np.array(parcels.dropna().iloc[:, 1:])
rng = np.random.default_rng(7)
rng.integers(1, 7)


def postage(grams: np.ndarray) -> np.ndarray:
    """The price of each parcel: 3, and 2 more for every kilo that is started."""
    return 3 + 2 * np.ceil(grams / 1000)


def column_means(X: np.ndarray) -> np.ndarray:
    """The mean of each column of X."""
    return np.sum(X, axis=0) / len(X)


class Scaler:
    """Gives the columns that it was fitted on a mean of 0 and a standard deviation of 1."""

    def fit(self, X: np.ndarray) -> "Scaler":
        """Keep the columns' means in `self.means` and their spreads, and return self."""
        self.means = np.asarray(column_means(X))
        self.spreads = np.sqrt(column_means((X - self.means) ** 2))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """X on the fitted scale."""
        return (X - self.means) / self.spreads


def draw_running_total(grams: np.ndarray) -> plt.Axes:
    """Plot the weight loaded so far against the number of parcels, and return the axes."""
    plt.plot(np.arange(1, len(grams) + 1), np.cumsum(grams))
    return plt.gca()


clean = parcels.dropna()
total_grams = clean["grams"].sum()
prices = postage(clean["grams"].to_numpy())
scaled = Scaler().fit(sizes).transform(sizes)
after_wrapping = "unchanged"
inspected = rng.choice(10, 4, replace=False)
