# %% [markdown]
# # The soft-set classifier
#
# A field guide does not list every flower ever measured. It says "petals 3 to 5 cm long", and you
# check your flower against each description. In this notebook you write such a guide from data,
# decide which of its lines deserve the most trust, and boil it down to a classifier that keeps just
# **one number for each species**. On the Iris data it does as well as far heavier methods.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine. Use numpy and plain Python, and not scikit-learn,
# `scipy.spatial`, `scipy.stats` or a ready-made correlation such as `np.corrcoef`. No function may
# change the arrays it is given.

# %%
import numpy as np
import pandas as pd
import plots

# %%
iris = pd.read_csv("data/iris.csv")
X_iris, y_iris = iris.iloc[:, :4].to_numpy(), iris["species"].to_numpy()
features = ["sepal length", "sepal width", "petal length", "petal width"]
species = ["setosa", "versicolor", "virginica"]

# %% [markdown]
# ## 1. One scale for all features
#
# `X_iris` has a row for each of 150 flowers, with four measurements in centimetres, and `y_iris`
# has the species as 0, 1 or 2. Later we will add features together. Petal length spans 5.9 cm and
# petal width only 2.4 cm, so the first would drown the second. **Min-max normalization** stretches
# each column to run from 0 to 1:
#
# $$x' = \frac{x - \min}{\max - \min}.$$
#
# The column (2, 4, 10) becomes (0, 0.25, 1). A constant column would give 0/0; it cannot tell
# one sample from another, so we make it all zeros. **(3 points)**

# %%
# question: min_max_normalize

# %%
with when_ready():
    Z_iris = np.asarray(min_max_normalize(X_iris))
    plots.show_scales(X_iris, Z_iris, features)

# %% [markdown]
# ## 2. Describe each class by intervals
#
# Here is a training set small enough for paper. We will use it all the way through.
#
# | Class | Its samples | Interval of feature 0 | Interval of feature 1 |
# |---|---|---|---|
# | 0 | (0, 0), (1, 3), (5, 3) | [0, 5] | [0, 3] |
# | 1 | (4, 6), (8, 8) | [4, 8] | [6, 8] |
#
# The left ends make the table `lows = [[0, 0], [4, 6]]`, and the right ends make
# `highs = [[5, 3], [8, 8]]`. In numpy, `np.unique(y)` gives the labels in order, and
# `X[y == label]` the rows of one class. **(3 points)**

# %%
# question: class_intervals

# %% [markdown]
# This is the field guide for Iris. Each dot is a flower. On which features do the intervals keep
# apart, and on which are they useless?

# %%
with when_ready():
    lows, highs = map(np.asarray, class_intervals(X_iris, y_iris))
    plots.show_intervals(X_iris, y_iris, lows, highs, features, species)

# %% [markdown]
# ## 3. The soft set
#
# An ordinary set answers one question: in or out? A **soft set** is a family of
# sets, one for each *parameter*, so it can hold several opinions at once. Our parameters are the
# features. For a sample $x$, feature $f$ names the classes that it finds possible:
#
# $$F(f) = \{\, c : \text{low}_{c,f} \le x_f \le \text{high}_{c,f} \,\}.$$
#
# Take $x = (4, 2)$ in the small example. The 4 lies in [0, 5], and also in [4, 8], since ends
# count. The 2 lies only in [0, 3]. So $F(0) = \{0, 1\}$ and $F(1) = \{0\}$, or as a table:
#
# | | Feature 0 | Feature 1 |
# |---|---|---|
# | Class 0 | 1 | 1 |
# | Class 1 | 1 | 0 |
#
# Make this table for any sample. **(2 points)**

# %%
# question: membership_table

# %% [markdown]
# Here are the soft sets of three new flowers. Adding up a row counts the features that vote for a
# species. That settles the first two. For the third, two species tie, and a table of 0s and 1s
# cannot say which of them is *nearer*.

# %%
with when_ready():
    flowers = np.array([[5.0, 3.5, 1.5, 0.2], [5.6, 2.7, 4.0, 1.2], [6.1, 2.9, 4.8, 1.6]])
    tables = [membership_table(flower, lows, highs) for flower in flowers]
    plots.show_tables(flowers, tables, features, species)

# %% [markdown]
# So plain voting has two faults: a poor feature counts as much as a good one, and overlapping
# intervals tie. **Weights** will mend the first, and **centres** the second.
#
# ## 4. Which features deserve weight?
#
# **Pearson's correlation** says how closely two columns follow a straight line: 1 if they rise
# together, −1 if one falls as the other rises, and 0 if there is no straight-line trend. With
# $\bar x$ and $\bar y$ their means,
#
# $$r = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}
# {\sqrt{\sum_i (x_i - \bar x)^2 \; \sum_i (y_i - \bar y)^2}}.$$
#
# For (1, 2, 3) and (2, 6, 4), the deviations from the means are (−1, 0, 1) and (−2, 2, 0), so
# $r = 2 / \sqrt{2 \cdot 8} = 0.5$. **(3 points)**

# %%
# question: pearson

# %% [markdown]
# Let us correlate each feature with the species' number. That makes sense only because these three
# species happen to be numbered from small flowers to large; in general, labels are mere names.

# %%
with when_ready():
    correlations = [pearson(column, y_iris) for column in X_iris.T]
    plots.show_correlations(X_iris, y_iris, correlations, features, species)

# %% [markdown]
# The petals tell the most, and sepal width the least. Guided by correlations, and then by trying
# values, Hałatek, Wiltos and Wróbel (2022) settled on these weights.

# %%
paper_weights = np.array([0.1, 0.0, 0.5, 0.4])

# %% [markdown]
# ## 5. From intervals to centres
#
# To ask which class is nearer, we stand a single point in for each. The **midrange** is the middle
# of the interval, (low + high) / 2. The **mean** uses all of the class's samples.
#
# | Class | Its samples | Midrange | Mean |
# |---|---|---|---|
# | 0 | (0, 0), (1, 3), (5, 3) | (2.5, 1.5) | (2, 2) |
# | 1 | (4, 6), (8, 8) | (6, 7) | (6, 7) |
#
# One function gives either kind, and for the midrange it can call `class_intervals`. **(3 points)**

# %%
# question: class_centres

# %%
with when_ready():
    centres = {method: class_centres(X_iris, y_iris, method) for method in ["midrange", "mean"]}
    plots.show_intervals(X_iris, y_iris, lows, highs, features, species, centres)

# %% [markdown]
# **Written question (2 points).** Someone drops a decimal point, and one setosa's petal length is
# typed as 14 cm in place of 1.4. What happens to the petal-length column of the membership tables
# of other flowers? By about how much does each of setosa's two centres move, and why do they
# differ? (There are 50 setosas.)

# %%
# question: limits_of_intervals

# %% [markdown]
# ## 6. The classifier
#
# The weights $w$ turn any point into one number, its **score** $s(x) = \sum_f w_f \, x_f$. Score
# the sample, score each class's centre $m_c$, and choose the class whose score is nearest:
#
# $$\hat y = \arg\min_c \; \big|\, s(x) - s(m_c) \,\big|.$$
#
# Mind the order: **add up first, and only then take the absolute difference.** With
# $w = (0.8, 0.2)$ the midranges above score $2.3$ and $6.2$. The sample (4, 2) scores $3.6$, which
# is 1.3 from class 0 and 2.6 from class 1, so the answer is 0. Now try (5, 1) on paper, with both
# kinds of centre. You should get two different answers. **(6 points)**

# %%
# question: soft_set_predict

# %% [markdown]
# This is all that the classifier sees: each flower as a place on a line. The dashed cuts lie
# halfway between the class scores. Compare the paper's weights with equal ones.

# %%
with when_ready():
    choices = {"the paper's weights": paper_weights, "equal weights": np.full(4, 0.25)}
    plots.show_scores(Z_iris, y_iris, class_centres(Z_iris, y_iris), choices, species)

# %% [markdown]
# In the plane of two features, points with equal scores lie on a straight line. So the decision
# regions are always parallel stripes, and all that the weights can do is turn them.

# %%
with when_ready():
    turns = [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]
    plots.show_regions(soft_set_predict, Z_iris[:, 1:3], y_iris, turns, features[1:3], species)

# %% [markdown]
# ## 7. Against the paper
#
# The authors normalized the data, trained on 105 shuffled flowers and tested on the other 45. They
# report an accuracy of 0.98, which is 44 of 45. One split is a matter of luck, so we try 200.
# (Normalizing before the split, as they did, lets the test flowers affect the scale a little. In
# your own work, take the minimum and maximum from the training rows.)
#
# Two cautions. The copy of the paper that this lesson rests on has lost most of its tables, and it
# is not certain which class the row with 0.98 describes. And only the midrange variant is legible
# in it: the class mean is our reading of its second variant.

# %%
with when_ready():
    rng = np.random.default_rng(0)
    splits = [np.split(rng.permutation(150), [105]) for _ in range(200)]
    for title, weights in choices.items():
        for method in ["midrange", "mean"]:
            accuracies = []
            for train, test in splits:
                guess = soft_set_predict(
                    Z_iris[train], y_iris[train], Z_iris[test], weights, method
                )
                accuracies.append(np.mean(guess == y_iris[test]))
            spread = f"from {min(accuracies):.2f} to {max(accuracies):.2f}"
            print(f"{title:>19}, {method:<8}: {np.mean(accuracies):.3f} on average, {spread}")

# %% [markdown]
# **Written question (2 points).** Equal weights use *more* of the measurements than the paper's,
# and do much worse. Explain why, using the correlations and the plot of scores. Then describe two
# classes in the plane that you could tell apart at a glance, but that this classifier cannot,
# whatever its weights.

# %%
# question: one_number

# %% [markdown]
# ## 8. Strengths and limits
#
# | | Strength | Limit |
# |---|---|---|
# | Training | One pass over the data | The weights are yours to find |
# | Predicting | One sum, which can be done by hand | It gives no probability |
# | Boundary | Too simple to follow noise | Only parallel stripes: classes must lie along a line |
# | Features | A weight of 0 drops a useless one | In a sum, two features can cancel |
# | Outliers | The mean is moved only a little | One bad value ruins an interval and its midrange |
#
# ## Sources
#
# Hałatek, Wiltos and Wróbel (2022), *Iris database - Effectiveness of selected classifiers*, IVUS
# 2022, CEUR-WS Vol-3611, paper 21. The data is from the UCI Machine Learning Repository; see
# `data/CREDITS.md`.
