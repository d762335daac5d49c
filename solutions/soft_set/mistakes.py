"""Wrong answers that students give to the soft-set questions, each with its hint."""

import numpy as np
from reference import class_centres, class_intervals, min_max_normalize, soft_set_predict

from classmark import mistake

Array = np.ndarray


@mistake(
    "min_max_normalize",
    hint="You use the range of the whole table. Each column has its own: give an axis.",
)
def range_of_whole_table(X: Array) -> Array:
    return (X - X.min()) / (X.max() - X.min())


@mistake("min_max_normalize", hint="A constant column gives 0 / 0. It should become zeros.")
def zero_over_zero(X: Array) -> Array:
    return (X - X.min(axis=0)) / np.ptp(X, axis=0)


@mistake("min_max_normalize", hint="Divide by the width, max - min, and not by the maximum.")
def divides_by_maximum(X: Array) -> Array:
    return (X - X.min(axis=0)) / X.max(axis=0)


@mistake(
    "min_max_normalize", hint="A copy of an integer array cannot hold fractions. Start from floats."
)
def stored_as_integers(X: Array) -> Array:
    result = X.copy()
    result[:] = min_max_normalize(X)
    return result


@mistake(
    "min_max_normalize",
    hint="You write into X itself, so the caller loses the data. Fill a new array.",
)
def in_place(X: Array) -> Array:
    X = np.asarray(X, dtype=float)
    X[:] = min_max_normalize(X)
    return X


@mistake("pearson", hint="Subtract each array's mean before you multiply.")
def not_centred(x: Array, y: Array) -> float:
    return x @ y / np.sqrt((x @ x) * (y @ y))


@mistake("pearson", hint="The denominator needs its square root.")
def no_root(x: Array, y: Array) -> float:
    dx, dy = x - x.mean(), y - y.mean()
    return dx @ dy / ((dx @ dx) * (dy @ dy))


@mistake("pearson", hint="np.cov divides by n - 1 and np.std by n. Use the same for both.")
def mixed_divisors(x: Array, y: Array) -> float:
    return np.cov(x, y)[0, 1] / (x.std() * y.std())


@mistake("pearson", hint="Under the root, take two separate sums and then multiply them.")
def one_sum_below(x: Array, y: Array) -> float:
    dx, dy = x - x.mean(), y - y.mean()
    return dx @ dy / np.sqrt((dx**2 * dy**2).sum())


@mistake(
    "class_intervals", hint="Your classes come in the order they appear in y. Sort the labels."
)
def order_of_appearance(X: Array, y: Array) -> tuple[Array, Array]:
    groups = [X[y == label] for label in dict.fromkeys(y)]
    return np.array([g.min(axis=0) for g in groups]), np.array([g.max(axis=0) for g in groups])


@mistake(
    "class_intervals",
    hint="You get one interval per class. Each feature needs its own: give an axis.",
)
def no_axis(X: Array, y: Array) -> tuple[Array, Array]:
    groups = [X[y == label] for label in np.unique(y)]
    return np.array([g.min() for g in groups]), np.array([g.max() for g in groups])


@mistake(
    "class_intervals",
    hint="Your search for the largest value starts at 0, but all may be negative.",
)
def highs_start_at_zero(X: Array, y: Array) -> tuple[Array, Array]:
    lows, highs = class_intervals(X, y)
    return lows, np.maximum(highs, 0)


@mistake("class_intervals", hint="Labels need not be 0, 1, 2. Loop over the ones that are in y.")
def labels_as_row_numbers(X: Array, y: Array) -> tuple[Array, Array]:
    groups = [X[y == label] for label in range(len(set(y)))]
    return np.array([g.min(axis=0) for g in groups]), np.array([g.max(axis=0) for g in groups])


@mistake("membership_table", hint="The ends belong to the interval: compare with <=.")
def ends_left_out(x: Array, lows: Array, highs: Array) -> Array:
    return (lows < x) & (x < highs)


@mistake("membership_table", hint="The upper end belongs to the interval too.")
def upper_end_left_out(x: Array, lows: Array, highs: Array) -> Array:
    return (lows <= x) & (x < highs)


@mistake("membership_table", hint="A value must pass both comparisons, not just one of them.")
def either_side(x: Array, lows: Array, highs: Array) -> Array:
    return (lows <= x) | (x <= highs)


@mistake("membership_table", hint="The table is on its side: its rows should be the classes.")
def transposed_table(x: Array, lows: Array, highs: Array) -> Array:
    return ((lows <= x) & (x <= highs)).T


@mistake("class_centres", hint="(high - low) / 2 is half of the interval's width, not its middle.")
def half_width(X: Array, y: Array, method: str = "midrange") -> Array:
    lows, highs = class_intervals(X, y)
    return class_centres(X, y, method) if method == "mean" else (highs - lows) / 2


@mistake("class_centres", hint="This is the mean whatever the method is.")
def always_mean(X: Array, y: Array, method: str = "midrange") -> Array:
    return class_centres(X, y, "mean")


@mistake("class_centres", hint="This is the midrange whatever the method is.")
def always_midrange(X: Array, y: Array, method: str = "midrange") -> Array:
    return class_centres(X, y)


@mistake(
    "class_centres", hint="The midrange is not the median. It depends only on the two extremes."
)
def median_for_midrange(X: Array, y: Array, method: str = "midrange") -> Array:
    groups = [X[y == label] for label in np.unique(y)]
    middle = np.mean if method == "mean" else np.median
    return np.array([middle(g, axis=0) for g in groups])


@mistake("soft_set_predict", hint="These are the classes' positions. Look up their labels.")
def position_for_label(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> Array:
    centres = class_centres(X_train, y_train, method)
    gaps = np.abs((X_test[:, None] - centres) @ weights)
    return gaps.argmin(axis=1)


@mistake("soft_set_predict", hint="You take absolute differences feature by feature. Add up first.")
def distance_by_feature(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> Array:
    centres = class_centres(X_train, y_train, method)
    gaps = np.abs(X_test[:, None] - centres) @ weights
    return np.unique(y_train)[gaps.argmin(axis=1)]


@mistake(
    "soft_set_predict",
    hint="A very negative difference is not a near one. Take its absolute value.",
)
def no_absolute_value(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> Array:
    centres = class_centres(X_train, y_train, method)
    gaps = (X_test[:, None] - centres) @ weights
    return np.unique(y_train)[gaps.argmin(axis=1)]


@mistake("soft_set_predict", hint="method never reaches class_centres. Pass it on.")
def forgets_method(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> Array:
    return soft_set_predict(X_train, y_train, X_test, weights)


@mistake("soft_set_predict", hint="Every feature counts the same here. Multiply by the weights.")
def forgets_weights(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> Array:
    return soft_set_predict(X_train, y_train, X_test, np.ones(len(weights)), method)


@mistake("soft_set_predict", hint="In a tie, you take the largest label. Take the smallest.")
def last_of_tied(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> Array:
    centres = class_centres(X_train, y_train, method)
    gaps = np.abs((X_test[:, None] - centres) @ weights)
    return np.unique(y_train)[::-1][gaps[:, ::-1].argmin(axis=1)]
