# %% [markdown]
# # k-nearest neighbours
#
# You are handed a flower and asked for its species. You know no botany, but you have a box of
# flowers that are already labelled. So you find the few that look most like yours, and go with the
# majority. That is the whole method. In this notebook you make "most like" and "majority" exact,
# build the classifier from four small functions, and then use it on tumour measurements, where it
# reaches the accuracy of a published study.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine. Use numpy and plain Python, and not scikit-learn,
# `scipy.spatial` or `scipy.stats`. No function may change the arrays it is given.

# %%
import numpy as np
import pandas as pd
import plots

# %% [markdown]
# ## 1. Samples are points
#
# The Iris data has 150 flowers of three species, each with four measurements. We keep them in an
# array `X_iris` of shape (150, 4), one row for each flower, and the species in `y_iris` as 0, 1 or
# 2. Think of a row as a point in space. The plots show why that helps: a species keeps together.

# %%
iris = pd.read_csv("data/iris.csv")
X_iris, y_iris = iris.iloc[:, :4].to_numpy(), iris["species"].to_numpy()
species = ["setosa", "versicolor", "virginica"]

# %%
plots.show_flowers(X_iris, y_iris, species)

# %% [markdown]
# ### A worked example
#
# Here are five labelled points, and a new one at (1, 0). Check the distances with Pythagoras.
#
# | Row | Point | Label | Distance to (1, 0) |
# |---|---|---|---|
# | 0 | (0, 0) | 0 | 1 |
# | 1 | (3, 0) | 1 | 2 |
# | 2 | (2, 2) | 1 | √5 ≈ 2.24 |
# | 3 | (−4, 0) | 0 | 5 |
# | 4 | (0, 5) | 0 | √26 ≈ 5.10 |
#
# With $k = 1$ only row 0 votes, and the answer is 0. With $k = 3$, rows 0, 1 and 2 vote 0, 1, 1,
# and the answer is 1. What is it with $k = 5$? You have just taken three steps: **measure**,
# **pick the nearest**, **vote**. Each becomes a function.

# %%
plots.show_example(
    np.array([[0, 0], [3, 0], [2, 2], [-4, 0], [0, 5]]), np.array([0, 1, 1, 0, 0]), np.array([1, 0])
)

# %% [markdown]
# ## 2. Measure
#
# The **Minkowski distance** between two points $a$ and $b$ with $d$ features is
#
# $$D_p(a, b) = \Big(\sum_{f=1}^{d} |a_f - b_f|^p\Big)^{1/p}.$$
#
# With $p = 2$ it is the straight line (Euclidean). With $p = 1$ it is the walk along a street grid
# (Manhattan). From (0, 0) to (3, 4) these are $\sqrt{9 + 16} = 5$ and $3 + 4 = 7$.
#
# We need the distance from *every* new point to *every* known one, as a table. Loops will do. If
# you would like it fast, look at the shape of `A[:, None, :]`, and at what numpy's broadcasting
# makes of subtracting an (n, d) array from it. **(4 points)**

# %%
# question: minkowski_distances

# %% [markdown]
# Your function can now draw a "circle": all points within distance 1 of the centre. The larger $p$
# is, the more the single largest difference decides.

# %%
with when_ready():
    plots.show_circles(minkowski_distances, [1, 1.5, 2, 8])

# %% [markdown]
# Sometimes size should not count. A long and a short article on one subject have very different
# word counts, but in the same proportions: as arrows from the origin, they point the same way. The
# **cosine distance** looks only at the angle $\theta$ between the arrows:
#
# $$D_{\cos}(a, b) = 1 - \cos\theta = 1 - \frac{a \cdot b}{\lVert a\rVert \, \lVert b\rVert},
# \qquad \lVert a\rVert = \sqrt{\textstyle\sum_f a_f^2}.$$
#
# For (3, 4) and (6, 8) it is $1 - 50 / (5 \cdot 10) = 0$. **(2 points)**

# %%
# question: cosine_distances

# %% [markdown]
# ## 3. Pick the nearest
#
# Each row of the table belongs to one new point. We want the *positions* of its $k$ smallest
# entries, so that we can look up their labels. In the row `[4, 1, 9, 2]` the two nearest are at
# positions 1 and 3.
#
# Real measurements are rounded, so equal distances are common, and we need a rule if everyone is to
# get the same answer: the lower index comes first. A sort that leaves equal items in their order is
# called *stable*. Python's `sorted` is; `np.argsort` is only if you ask (see its `kind` argument).
# **(2 points)**

# %%
# question: nearest_neighbors

# %% [markdown]
# ## 4. Vote
#
# The commonest label among the neighbours wins. Votes can tie too, and then the smallest label
# wins. `np.unique` can count for you, and so can a dictionary. **(2 points)**

# %%
# question: majority_vote

# %% [markdown]
# ## 5. The classifier
#
# Now join the three steps, by calling the functions you have. Notice what is absent: there is no
# training. The stored data *is* the model, and all the work is done when a question is asked.
# **(6 points)**

# %%
# question: knn_predict

# %% [markdown]
# To see what a classifier believes, ask it about every point of the plane. We use only the two
# sepal measurements, where versicolor and virginica overlap. Look for the islands around single
# flowers at $k = 1$, and watch them sink as $k$ grows. The picture needs two million distances, so
# if you used loops, give it up to a minute.

# %%
with when_ready():
    plots.show_regions(knn_predict, X_iris[:, :2], y_iris, [1, 7, 45], species)

# %% [markdown]
# ## 6. Choosing k
#
# A small $k$ follows every accident of the sample: it *overfits*. A large $k$ smooths real
# structure away: it *underfits*. To find the middle, hold some labelled rows back as a **validation
# set**, predict them from the rest, and keep the $k$ with the best **accuracy**, the share of
# predictions that are right. **(4 points)**

# %%
# question: choose_k

# %%
with when_ready():
    train, val = np.split(np.random.default_rng(1).permutation(150), [100])
    sepals, ks = X_iris[:, :2], [1, 3, 5, 9, 15, 25, 40, 60, 80, 100]
    curves = {}
    for part, rows in [("training flowers", train), ("validation flowers", val)]:
        guesses = [knn_predict(sepals[train], y_iris[train], sepals[rows], k) for k in ks]
        curves[part] = [np.mean(guess == y_iris[rows]) for guess in guesses]
    plots.show_accuracy(ks, curves)
    print("Best k:", choose_k(sepals[train], y_iris[train], sepals[val], y_iris[val], ks))

# %% [markdown]
# **Written question (2 points).** Explain both ends of this plot. Why is the accuracy on the
# training flowers highest at $k = 1$, and why is that no reason to choose it? (It falls short of 1
# only because some flowers of different species have equal sepals.) What does the classifier answer
# when $k$ is the size of the training set, and what accuracy does that give?

# %%
# question: effect_of_k

# %% [markdown]
# ## 7. Real data: units matter
#
# The Wisconsin data describes the cell nuclei of 569 breast tumours with 30 measurements; the label
# is 1 for malignant. The measurements come in very different units. Mind the scale of this plot:
# each step up the axis is a factor of ten.

# %%
tumours = pd.read_csv("data/wisconsin.csv")
X_tumours, y_tumours = tumours.iloc[:, :-1].to_numpy(), tumours["malignant"].to_numpy()

# %%
plots.show_spreads(X_tumours, list(tumours.columns[:-1]))

# %% [markdown]
# To **standardize** a feature, subtract its mean and divide by its standard deviation. Both are
# taken from the training rows alone, because the test rows stand for patients we have not met yet.
# The next cell cuts the data into five parts and tests on each in turn, with and without this step.
# Lopez-Bernal and colleagues (2021) report an accuracy of 0.9657 for standardized data and $k = 5$,
# as the mean of 100 such shuffles. A single shuffle lands within about 0.01 of it.

# %%
with when_ready():
    shuffled = np.random.default_rng(0).permutation(len(y_tumours))
    right = {"raw": 0, "standardized": 0}
    for test in np.array_split(shuffled, 5):
        rest = np.setdiff1d(shuffled, test)
        scaled = (X_tumours - X_tumours[rest].mean(axis=0)) / X_tumours[rest].std(axis=0)
        for version, features in [("raw", X_tumours), ("standardized", scaled)]:
            guess = knn_predict(features[rest], y_tumours[rest], features[test], 5)
            right[version] += np.sum(guess == y_tumours[test])
    for version, count in right.items():
        print(f"{version:>12}: {count} of {len(y_tumours)} right ({count / len(y_tumours):.4f})")

# %% [markdown]
# **Written question (2 points).** Standardizing adds no information, and yet it helps. Use the bar
# chart and the distance formula to explain why. Then describe a data set on which you would expect
# standardizing to make KNN *worse*.

# %%
# question: effect_of_scale

# %% [markdown]
# ## 8. Strengths and limits
#
# | | Strength | Limit |
# |---|---|---|
# | Training | None: new data counts at once | All of the data must be kept |
# | Predicting | You can show the cases behind an answer | It measures against every stored row |
# | Boundary | Any shape, and any number of classes | A small $k$ follows noise |
# | Features | Any distance can be plugged in | Units and useless features distort it |
# | Many features | Fine if the data has few real directions | Otherwise all points are far apart |
#
# ## Extra credit: two more distances
#
# The **correlation distance** compares the *shapes* of two rows, whatever their level and size.
# With $\bar a$ the mean of the entries of row $a$,
#
# $$D_{\text{corr}}(a, b) = 1 - \frac{\sum_f (a_f - \bar a)(b_f - \bar b)}
# {\sqrt{\sum_f (a_f - \bar a)^2}\,\sqrt{\sum_f (b_f - \bar b)^2}}.$$
#
# Does it remind you of a function that you already have? **(1 extra point)**

# %%
# question: correlation_distances

# %% [markdown]
# The **chi-squared distance** suits counts, where 1 against 3 is a larger surprise than 101 against
# 103:
#
# $$D_{\chi^2}(a, b) = \sum_f \frac{(a_f - b_f)^2}{a_f + b_f}.$$
#
# For (1, 0, 6) and (3, 0, 2) it is $4/4 + 0 + 16/8 = 3$. **(1 extra point)**

# %%
# question: chi_squared_distances

# %% [markdown]
# ## Sources
#
# D. Lopez-Bernal, D. Balderas, P. Ponce and A. Molina (2021), *Education 4.0: Teaching the Basics
# of KNN, LDA and Simple Perceptron Algorithms for Binary Classification Problems*, Future Internet
# 13(8), 193. The data is from the UCI Machine Learning Repository; see `data/CREDITS.md`.
