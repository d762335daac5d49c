# %% [markdown]
# # The perceptron
#
# Draw any line between two classes. Go through the samples, and whenever one is on the wrong side,
# nudge the line towards putting it right. Frank Rosenblatt's perceptron of 1958 does no more than
# that, and today's neural networks still learn by its pattern: predict, compare, adjust. In this
# notebook you build it, watch its line move, find out what it can never learn, and test it against
# a published study.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine. Use numpy and plain Python, and not scikit-learn,
# `scipy.stats` or `scipy.special.expit`. No function may change the arrays it is given.

# %%
import numpy as np
import pandas as pd
import plots

# %% [markdown]
# ## 1. A weighted vote
#
# A sample $x$ has $d$ features. The perceptron gives each a **weight**, adds a **bias** $w_0$, and
# looks at the sign of the sum:
#
# $$s = w_0 + w_1 x_1 + \dots + w_d x_d, \qquad
# \hat y = \begin{cases} 1 & \text{if } s \ge 0, \\ 0 & \text{if } s < 0. \end{cases}$$
#
# So `w` has $d + 1$ entries, with the bias first. With $w = (-1, 2, -1)$, the point (2, 1) has
# $s = -1 + 4 - 1 = 2$ and gets label 1; the point (1, 3) has $s = -2$ and gets 0. Your function
# takes many samples at once, as the rows of `X`. **(3 points)**

# %%
# question: perceptron_predict

# %% [markdown]
# The points with $s = 0$ form a line (with more features, a flat *hyperplane*). The weights set its
# tilt, and the bias slides it along. We try three by hand on 100 irises of two species, with petal
# length as $x_1$ and sepal width as $x_2$. Both are **standardized**: less their mean, divided by
# their standard deviation. The orange region is predicted to be label 1.


# %%
def standardized(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


iris = pd.read_csv("data/iris.csv")
iris = iris.iloc[np.random.default_rng(5).permutation(len(iris))]
easy, species = iris[iris["species"] != 2], ["setosa", "versicolor"]
X_easy = standardized(easy[["petal_length", "sepal_width"]].to_numpy())
y_easy = easy["species"].to_numpy()

# %%
with when_ready():
    by_hand = {f"w = {w}": np.array(w) for w in [(0, 1, 1), (-1, 1, 1), (0, 1, -0.3)]}
    plots.show_regions(perceptron_predict, X_easy, y_easy, by_hand, species)

# %% [markdown]
# ## 2. Learning from one mistake
#
# Think of the bias as the weight of an extra feature that is always 1. For a sample with true label
# $y$ and prediction $\hat y$, the **perceptron rule** is
#
# $$w \leftarrow w + (y - \hat y)\,(1, x_1, \dots, x_d).$$
#
# | Label $y$ | Prediction $\hat y$ | The sum was | So |
# |---|---|---|---|
# | 1 | 0 | too low | add $(1, x)$ |
# | 0 | 1 | too high | subtract $(1, x)$ |
# | 0 or 1 | the same | fine | do nothing |
#
# Why does that help? Adding $(1, x)$ raises this sample's sum by $1 + x_1^2 + \dots + x_d^2$, which
# is always positive. One step may not be enough, and it may spoil other samples, but for this one
# it goes the right way.
#
# Two things to mind: `perceptron_predict` wants a table, which `x.reshape(1, -1)` makes of one
# sample; and `w += ...` would change the caller's array. **(4 points)**

# %%
# question: perceptron_update

# %% [markdown]
# Now watch it learn, from a bad start. In each panel the ringed flower was on the wrong side of the
# dashed line, and your update moved the line to the solid one.

# %%
with when_ready():
    start = np.array([-3.0, -4.0, 1.0])
    plots.show_learning(perceptron_predict, perceptron_update, X_easy, y_easy, start, species)

# %% [markdown]
# ## 3. Training
#
# One pass through all the rows is an **epoch**. Each row meets the weights that the row before it
# left behind. After an epoch with no mistake nothing can change any more, so we stop.
#
# ### A worked example
#
# Three points, starting from $w = (0, 0, 0)$. Cover the right-hand columns and work it yourself.
#
# | Epoch | $x$ | $y$ | Sum | $\hat y$ | Step | New $w$ |
# |---|---|---|---|---|---|---|
# | 1 | (2, 1) | 1 | 0 | 1 | none | (0, 0, 0) |
# | 1 | (1, 3) | 0 | 0 | 1 | − (1, 1, 3) | (−1, −1, −3) |
# | 1 | (−1, −1) | 0 | 3 | 1 | − (1, −1, −1) | (−2, 0, −2) |
# | 2 | (2, 1) | 1 | −4 | 0 | + (1, 2, 1) | (−1, 2, −1) |
# | 2 | (1, 3) | 0 | −2 | 0 | none | (−1, 2, −1) |
# | 2 | (−1, −1) | 0 | −2 | 0 | none | (−1, 2, −1) |
#
# The third epoch has the sums 2, −2 and −2, and no mistake, so training ends. A clean epoch may
# never come, which is why there is also a limit, `max_epochs`. The order of the rows matters too,
# and shuffling is usually wise; we leave it to the caller, so that a run can be repeated. The
# argument `w0` is the whole starting vector, not just the bias $w_0$. **(6 points)**

# %%
# question: perceptron_fit

# %% [markdown]
# Classes that some line divides perfectly are **linearly separable**, and for them a clean epoch is
# certain. If every $(1, x)$ has length at most $R$, and some weight vector of length 1 gives every
# sample a sum at least $\gamma$ on its correct side, then training from zeros makes at most
# $(R / \gamma)^2$ mistakes. A wide gap is learned quickly.
#
# The theorem promises *a* line, not a good one. Here are three, from the same flowers in three
# orders. Which would you trust with a new flower?

# %%
with when_ready():
    found = {}
    for seed in (1, 2, 3):
        order = np.random.default_rng(seed).permutation(100)
        found[f"Order {seed}"] = perceptron_fit(X_easy[order], y_easy[order], np.zeros(3), 100)
    plots.show_regions(perceptron_predict, X_easy, y_easy, found, species)

# %% [markdown]
# ## 4. When no line will do
#
# Versicolor and virginica overlap. We train on each pair of species, one epoch at a time, and count
# the flowers that are wrong.

# %%
hard = iris[iris["species"] != 0]
X_hard = standardized(hard[["petal_length", "sepal_width"]].to_numpy())
y_hard = hard["species"].to_numpy() - 1

# %%
with when_ready():
    curves = {}
    for pair, X, y in [
        ("setosa and versicolor", X_easy, y_easy),
        ("versicolor and virginica", X_hard, y_hard),
    ]:
        w, curves[pair] = np.zeros(3), []
        for _ in range(40):
            w = np.asarray(perceptron_fit(X, y, w, 1))
            curves[pair].append(np.sum(perceptron_predict(X, w) != y))
    plots.show_errors(curves)

# %% [markdown]
# Four points are enough to defeat it. *Exclusive or* (XOR) gives label 1 to (0, 1) and (1, 0), and
# label 0 to (0, 0) and (1, 1).

# %%
with when_ready():
    corners, xor = (
        np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]),
        np.array([0, 1, 1, 0]),
    )
    start = np.array([-1.5, 2.0, 3.0])
    tries = {f"After epoch {n}": perceptron_fit(corners, xor, start, n) for n in (1, 2, 100)}
    plots.show_regions(perceptron_predict, corners, xor, tries)

# %% [markdown]
# **Written question (2 points).** Write down the four inequalities that $w_0, w_1, w_2$ would have
# to meet to get XOR right, and show that they cannot all hold. Then turn to the overlapping irises:
# a friend says "just train for longer, and it will settle on the best line". Is that so? Why?

# %%
# question: no_line

# %% [markdown]
# ## 5. How sure is it?
#
# A sum of 0.01 and a sum of 50 both give label 1, but the first is a close call. The **sigmoid**
# keeps that difference, by squashing the sum into the range from 0 to 1:
#
# $$\sigma(s) = \frac{1}{1 + e^{-s}} = \frac{e^{s}}{1 + e^{s}}.$$
#
# So $\sigma(0) = 0.5$, $\sigma(2) \approx 0.881$ and $\sigma(-2) \approx 0.119$. The two forms are
# equal on paper but not in a computer, where $e^{710}$ is already too large to hold. For each sign
# of $s$, which form keeps the exponent from being positive? **(3 points)**

# %%
# question: perceptron_probability

# %% [markdown]
# Here is one line for the overlapping species, with its weights at three scales. White is 0.5.

# %%
with when_ready():
    w = np.asarray(perceptron_fit(X_hard, y_hard, np.zeros(3), 20))
    scaled = {"w / 10": w / 10, "w": w, "10 w": 10 * w}
    plots.show_regions(perceptron_probability, X_hard, y_hard, scaled, ["versicolor", "virginica"])

# %% [markdown]
# ## 6. Real data
#
# The Cleveland data has 13 findings for each of 297 heart patients, and the Wisconsin data has 30
# measurements of 569 breast tumours. We shuffle each, cut it into five parts, and predict every
# part after 20 epochs on the other four, which also supply the means and deviations for
# standardizing. Lopez-Bernal and colleagues (2021) report accuracies of 0.7840 and 0.9663, as means
# of 100 shuffles. Try other seeds: on Cleveland, luck alone moves the result by several points.

# %%
with when_ready():
    for name in ["cleveland", "wisconsin"]:
        table = np.random.default_rng(0).permutation(pd.read_csv(f"data/{name}.csv").to_numpy())
        X, y = table[:, :-1], table[:, -1].astype(int)
        guesses, chances = np.zeros(len(y)), np.zeros(len(y))
        for test in np.array_split(np.arange(len(y)), 5):
            rest = np.delete(np.arange(len(y)), test)
            Z = (X - X[rest].mean(axis=0)) / X[rest].std(axis=0)
            w = np.asarray(perceptron_fit(Z[rest], y[rest], np.zeros(X.shape[1] + 1), 20))
            guesses[test] = perceptron_predict(Z[test], w)
            chances[test] = perceptron_probability(Z[test], w)
        right, sure = guesses == y, (chances <= 0.01) | (chances >= 0.99)
        print(f"{name}: accuracy {right.mean():.4f}")
        print(
            f"  at least 99% sure of {sure.sum()} patients, and right for {right[sure].mean():.1%}"
        )

# %% [markdown]
# **Written question (2 points).** What does multiplying $w$ by 10 do to the labels, and what to the
# probabilities? A doctor sees 0.99 for a Cleveland patient, and reads it as "99 of 100 such
# patients have heart disease". Use the training rule and the output above to advise the doctor.

# %%
# question: confidence

# %% [markdown]
# ## 7. Strengths and limits
#
# | | Strength | Limit |
# |---|---|---|
# | Training | One sample at a time, so data can stream in | Depends on the order and the start |
# | Guarantee | Finds a separating line if there is one | Never settles if there is none |
# | Boundary | Assumes nothing about the classes' shapes | Flat, and may graze the samples |
# | Predicting | One dot product | Two classes, and no honest probabilities |
# | Features | Copes with very many | Large units swamp the steps: standardize |
#
# Train on the sigmoid's error in place of the label's, and you have logistic regression. Feed such
# units into one another, and you have a neural network, for which XOR is easy.
#
# ## Sources
#
# F. Rosenblatt (1958), *The Perceptron: A Probabilistic Model for Information Storage and
# Organization in the Brain*, Psychological Review 65(6). D. Lopez-Bernal, D. Balderas, P. Ponce and
# A. Molina (2021), *Education 4.0: Teaching the Basics of KNN, LDA and Simple Perceptron Algorithms
# for Binary Classification Problems*, Future Internet 13(8), 193. The data is from the UCI Machine
# Learning Repository; see `data/CREDITS.md`.
