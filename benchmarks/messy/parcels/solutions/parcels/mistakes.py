"""Wrong answers to the parcels assignment. Several pass the public checks."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from reference import clean, column_means, parcels, postage, sizes

from classmark import mistake


@mistake("clean", hint="A gap is not a weight of nothing. Drop the row.")
def fills_gaps() -> pd.DataFrame:
    return parcels.fillna(0)


@mistake("total_grams", hint="This counts a parcel that has no length.")
def with_every_parcel() -> float:
    return parcels["grams"].sum()


@mistake("postage", hint="Exactly one kilo does not start a second one.")
def whole_kilos_cost_more(grams: np.ndarray) -> np.ndarray:
    return 5 + 2 * (grams // 1000)


@mistake("postage", hint="Every parcel also pays the fixed part.")
def no_fixed_part(grams: np.ndarray) -> np.ndarray:
    return 2 * np.ceil(grams / 1000)


@mistake("prices", hint="Keep the order of the rows.")
def cheapest_first() -> np.ndarray:
    return np.sort(postage(clean["grams"].to_numpy()))


@mistake("column_means", hint="This is the median.")
def medians(X: np.ndarray) -> np.ndarray:
    return np.median(X, axis=0)


@mistake("column_means", hint="These are the means of the rows.")
def row_means(X: np.ndarray) -> np.ndarray:
    return X.mean(axis=1)


@mistake("Scaler", hint="New rows are scaled by what was fitted, and not by themselves.")
class FitsAgain:
    def fit(self, X: np.ndarray) -> object:
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - column_means(X)) / X.std(axis=0)


@mistake("scaled", hint="The columns are centred, but still in their own units.")
def only_centred() -> np.ndarray:
    return sizes - sizes.mean(axis=0)


@mistake("after_wrapping", hint="The mean grows by as much as each weight does.")
def heavier() -> str:
    return "larger"


@mistake("inspected", hint="Draw them at random.")
def first_four() -> np.ndarray:
    return np.arange(4)


@mistake("draw_running_total", hint="Load the parcels in the order that they are given.")
def lightest_first(grams: np.ndarray) -> plt.Axes:
    plt.plot(np.sort(grams).cumsum())
    return plt.gca()
