"""Wrong answers that students give to the naive Bayes questions, each with its hint."""

import numpy as np
from reference import bayes_fit, bayes_predict, normal_density, triangular_density

from classmark import mistake

Array = np.ndarray


def heights(X: Array, y: Array, X_test: Array, density: str) -> tuple[Array, Array, Array]:
    """The priors, and the (m, classes, d) heights of the normal and of the chosen density."""
    priors, means, stds = bayes_fit(X, y)
    chosen = normal_density if density == "normal" else triangular_density
    given = X_test[:, None], means, stds
    return priors, normal_density(*given), chosen(*given)


def winners(y: Array, scores: Array, fallback: Array) -> Array:
    return np.unique(y)[np.where(scores.any(axis=1), scores.argmax(1), fallback.argmax(1))]


@mistake(
    "normal_density",
    hint="The third argument is the standard deviation. The variance is its square.",
)
def std_as_variance(x: Array, mean: Array, std: Array) -> Array:
    return normal_density(x, mean, np.sqrt(std))


@mistake("normal_density", hint="In the factor in front, std belongs outside the square root.")
def std_under_the_root(x: Array, mean: Array, std: Array) -> Array:
    return np.exp(-((x - mean) ** 2) / (2 * std**2)) / np.sqrt(2 * np.pi * std)


@mistake("normal_density", hint="Python reads a / 2 * std**2 as (a / 2) * std**2. Add brackets.")
def no_brackets(x: Array, mean: Array, std: Array) -> Array:
    return np.exp(-((x - mean) ** 2) / 2 * std**2) / (np.sqrt(2 * np.pi) * std)


@mistake("normal_density", hint="A wider bell must be lower, to keep its area. Divide by std.")
def not_divided_by_std(x: Array, mean: Array, std: Array) -> Array:
    return np.exp(-(((x - mean) / std) ** 2) / 2) / np.sqrt(2 * np.pi)


@mistake(
    "triangular_density", hint="Your slopes carry on below zero. Beyond the ends, the density is 0."
)
def goes_negative(x: Array, mean: Array, std: Array) -> Array:
    reach = np.sqrt(6) * std
    return (1 - np.abs(x - mean) / reach) / reach


@mistake("triangular_density", hint="Your peak is 1. It is the area that should be 1.")
def peak_of_one(x: Array, mean: Array, std: Array) -> Array:
    return np.maximum(0, 1 - np.abs(x - mean) / (np.sqrt(6) * std))


@mistake(
    "triangular_density",
    hint="Left of the mean, your line keeps rising. Use the distance from the mean.",
)
def one_slope(x: Array, mean: Array, std: Array) -> Array:
    reach = np.sqrt(6) * std
    return np.maximum(0, 1 - (x - mean) / reach) / reach


@mistake("triangular_density", hint="The reach is sqrt(6) * std, with only the 6 under the root.")
def root_of_both(x: Array, mean: Array, std: Array) -> Array:
    return triangular_density(x, mean, np.sqrt(std))


@mistake(
    "triangular_density",
    hint="if and max cannot decide for a whole array. Try np.where or np.maximum.",
)
def if_on_an_array(x: Array, mean: Array, std: Array) -> Array:
    reach = np.sqrt(6) * std
    if abs(x - mean) > reach:
        return 0 * x
    return (1 - abs(x - mean) / reach) / reach


@mistake("bayes_fit", hint="Your deviations divide by n - 1, as pandas does. Divide by n.")
def sample_deviation(X: Array, y: Array) -> tuple[Array, Array, Array]:
    priors, means, _ = bayes_fit(X, y)
    return priors, means, np.array([X[y == c].std(axis=0, ddof=1) for c in np.unique(y)])


@mistake("bayes_fit", hint="These are variances. A standard deviation is the square root.")
def variances(X: Array, y: Array) -> tuple[Array, Array, Array]:
    priors, means, stds = bayes_fit(X, y)
    return priors, means, stds**2


@mistake("bayes_fit", hint="Your priors are counts. They should be shares that sum to 1.")
def counts_for_priors(X: Array, y: Array) -> tuple[Array, Array, Array]:
    priors, means, stds = bayes_fit(X, y)
    return priors * len(y), means, stds


@mistake("bayes_fit", hint="Classes need not be equally common. Count each one's rows.")
def equal_priors(X: Array, y: Array) -> tuple[Array, Array, Array]:
    priors, means, stds = bayes_fit(X, y)
    return np.full(len(priors), 1 / len(priors)), means, stds


@mistake("bayes_fit", hint="Your classes come in the order they appear in y. Sort the labels.")
def order_of_appearance(X: Array, y: Array) -> tuple[Array, Array, Array]:
    seen = list(dict.fromkeys(y))
    return bayes_fit(X, np.array([seen.index(label) for label in y]))


@mistake("bayes_predict", hint="These are the classes' positions. Look up their labels.")
def position_for_label(
    X_train: Array, y_train: Array, X_test: Array, density: str = "normal"
) -> Array:
    return np.searchsorted(np.unique(y_train), bayes_predict(X_train, y_train, X_test, density))


@mistake("bayes_predict", hint="This uses the normal density whatever is asked for.")
def always_normal(X_train: Array, y_train: Array, X_test: Array, density: str = "normal") -> Array:
    return bayes_predict(X_train, y_train, X_test)


@mistake("bayes_predict", hint="A class's score starts from its prior, and yours leaves it out.")
def no_prior(X_train: Array, y_train: Array, X_test: Array, density: str = "normal") -> Array:
    _, bells, chosen = heights(X_train, y_train, X_test, density)
    return winners(y_train, chosen.prod(axis=2), bells.prod(axis=2))


@mistake(
    "bayes_predict", hint="You add the features' densities. Multiply them, or add their logarithms."
)
def adds_densities(X_train: Array, y_train: Array, X_test: Array, density: str = "normal") -> Array:
    priors, bells, chosen = heights(X_train, y_train, X_test, density)
    return winners(y_train, priors * chosen.sum(axis=2), priors * bells.sum(axis=2))


@mistake(
    "bayes_predict", hint="When every score is 0, you take the first class. Use the normal density."
)
def no_fallback(X_train: Array, y_train: Array, X_test: Array, density: str = "normal") -> Array:
    priors, _, chosen = heights(X_train, y_train, X_test, density)
    return np.unique(y_train)[(priors * chosen.prod(axis=2)).argmax(axis=1)]


@mistake(
    "bayes_predict",
    hint="One row outside the triangles changes the density for all. Go row by row.",
)
def fallback_for_all_rows(
    X_train: Array, y_train: Array, X_test: Array, density: str = "normal"
) -> Array:
    _, _, chosen = heights(X_train, y_train, X_test, density)
    covered = chosen.prod(axis=2).any(axis=1).all()
    return bayes_predict(X_train, y_train, X_test, density if covered else "normal")


@mistake("bayes_predict", hint="Fall back only when every class scores 0, not when just one does.")
def fallback_at_any_zero(
    X_train: Array, y_train: Array, X_test: Array, density: str = "normal"
) -> Array:
    priors, bells, chosen = heights(X_train, y_train, X_test, density)
    scores = priors * chosen.prod(axis=2)
    scores *= scores.all(axis=1, keepdims=True)
    return winners(y_train, scores, priors * bells.prod(axis=2))
