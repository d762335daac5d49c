# %% [markdown]
# # Naive Bayes
#
# A flower has petals 4.9 cm long. That would be absurd for a setosa, rather long for a versicolor,
# and rather short for a virginica. Naive Bayes turns such remarks into numbers: it learns what each
# class usually looks like, and asks **under which class the sample would be least surprising**. In
# this notebook you build it with two different ideas of "usual", and find out where they part.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine. Use numpy and plain Python, and not scikit-learn
# or `scipy.stats`. No function may change the arrays it is given.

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
# ## 1. Bayes' rule
#
# A meadow has 900 versicolors and 100 virginicas. Long petals are found on 10% of the versicolors
# and on 60% of the virginicas. You pick a flower with long petals. Which is it? Count them: 90
# versicolors have long petals, and only 60 virginicas. It is a versicolor with probability
# 90/150 = 0.6, although long petals are far more typical of the other. You have just used
#
# $$P(c \mid x) = \frac{P(c)\; p(x \mid c)}{\sum_{c'} P(c')\; p(x \mid c')}.$$
#
# The **prior** $P(c)$ says how common the class is. The **likelihood** $p(x \mid c)$ says how usual
# the sample is within it. The denominator is the same for every class, so to pick a winner we need
# only the top, which we call the class's **score**.
#
# ## 2. The normal density
#
# Measurements are not just "long" or "short", so we describe them by a **density**: a curve that is
# high where values are common, and has an area of 1 beneath it. The best known is the bell with
# mean $\mu$ and standard deviation $\sigma$:
#
# $$p(x) = \frac{1}{\sigma\sqrt{2\pi}} \exp\Big(-\frac{(x - \mu)^2}{2\sigma^2}\Big).$$
#
# With $\mu = 0$ and $\sigma = 1$, it is 0.399 at 0, 0.242 at 1, and 0.054 at 2. A height is not a
# probability: a narrow curve must be tall to keep its area, and may well pass 1.
#
# If you use `np.exp` and not `math.exp`, your function will work on whole arrays, and numpy will
# *broadcast* their shapes: an `x` of shape (5, 1) and a `mean` of shape (3,) give a (5, 3) table of
# every value under every mean. **(3 points)**

# %%
# question: normal_density

# %% [markdown]
# ## 3. The triangular density
#
# A simpler curve rises in a straight line to the mean, and falls again. A triangle that reaches a
# distance $a$ to each side has variance $a^2/6$, so to give it the standard deviation $\sigma$ we
# take $a = \sqrt 6\,\sigma$. Its base is $2a$, so for an area of 1 its peak must be $1/a$:
#
# $$p(x) = \begin{cases} \dfrac{1}{a}\Big(1 - \dfrac{|x - \mu|}{a}\Big) & \text{if } |x - \mu| \le a
# \\ 0 & \text{otherwise.} \end{cases}$$
#
# With $\mu = 0$ and $\sigma = 1$, it is 0.408 at 0, 0.242 at 1, 0.075 at 2, and 0 from 2.45 on.
# Python's `if` cannot decide for a whole array at once; look at `np.where` or `np.maximum`.
# **(4 points)**

# %%
# question: triangular_density

# %% [markdown]
# On the left, the two look nearly alike. The right shows the same curves on a log scale, where you
# can see the difference that will matter: the bell says *unlikely*, and the triangle *impossible*.

# %%
with when_ready():
    densities = {"normal": normal_density, "triangular": triangular_density}
    plots.show_densities(densities)

# %% [markdown]
# ## 4. Training is counting and averaging
#
# Each class needs a prior, and each of its features a mean and a standard deviation,
# $\sigma = \sqrt{\frac1n \sum_i (x_i - \mu)^2}$, over the $n$ rows of that class. Here is a
# training set small enough to check by hand.
#
# | Class | Its samples | Prior | Means | Standard deviations |
# |---|---|---|---|---|
# | 0 | (1, 1), (1, 3), (3, 1), (3, 3) | 4/6 | (2, 2) | (1, 1) |
# | 1 | (4, 3), (8, 5) | 2/6 | (6, 4) | (2, 1) |
#
# In numpy, `np.unique(y)` gives the labels in order, and `X[y == label]` the rows of one class.
# **(5 points)**

# %%
# question: bayes_fit

# %% [markdown]
# `X_iris` holds four measurements of 150 flowers, and `y_iris` their species as 0, 1 or 2. Below is
# the whole model of them, drawn over the real histograms. Where does a curve fit badly? Can you
# find flowers that lie outside their own species' triangle?

# %%
with when_ready():
    priors, means, stds = map(np.asarray, bayes_fit(X_iris, y_iris))
    plots.show_model(X_iris, y_iris, means, stds, densities, features, species)

# %% [markdown]
# ## 5. The naive step
#
# We have a curve for each feature, but need the likelihood of all of them together. Naive Bayes
# simply multiplies, as if the features were **independent within each class**:
#
# $$\text{score}(c) = P(c) \prod_{f=1}^{d} p(x_f \mid c).$$
#
# Take the sample (4, 3) in the small example. Check a line or two with your own functions.
#
# | Density | Class | Prior | Feature 0 | Feature 1 | Score |
# |---|---|---|---|---|---|
# | normal | 0 | 2/3 | 0.054 | 0.242 | 0.0087 |
# | normal | 1 | 1/3 | 0.121 | 0.242 | **0.0098** |
# | triangular | 0 | 2/3 | 0.075 | 0.242 | **0.0121** |
# | triangular | 1 | 1/3 | 0.121 | 0.242 | 0.0097 |
#
# It is a close call, and the two densities call it differently. Now take (12, 4). It lies outside
# the triangles of *both* classes, so both score 0, and `argmax` would quietly pick the first, even
# though class 1 is plainly nearer. Our rule: such a sample is scored with the normal density.
#
# (With hundreds of features, a product of small numbers rounds to 0, so libraries add logarithms
# instead. You may too, but a plain product is enough here.) **(8 points)**

# %%
# question: bayes_predict

# %% [markdown]
# To see what the classifier believes, ask it about every point of the plane of the two sepal
# measurements. The boundaries curve, because the classes have different spreads. On the right, each
# box shows how far a species' triangles reach. Outside all three, the fallback decides.

# %%
with when_ready():
    sepals = X_iris[:, :2]
    plots.show_regions(bayes_predict, sepals, y_iris, means[:, :2], stds[:, :2], features, species)

# %% [markdown]
# ## 6. How naive is it?
#
# A model of what each class looks like can also *invent* flowers: draw each feature from its own
# bell. If the model were true, you could not tell the invented flowers from the real ones.

# %%
with when_ready():
    invented = np.random.default_rng(0).normal(means[y_iris], stds[y_iris])
    plots.show_invented(X_iris, invented, y_iris, features, species)

# %% [markdown]
# **Written question (2 points).** Does the naive assumption hold for Iris? Say what in the two
# plots tells you. Then suppose that the petal-length column is included ten times by accident. No
# information has been added; what happens to the scores, and to the probabilities $P(c \mid x)$?

# %%
# question: naive_assumption

# %% [markdown]
# ## 7. Against the paper
#
# Hałatek, Wiltos and Wróbel (2022) trained on 105 shuffled flowers and tested on the other 45. For
# naive Bayes they report an accuracy of 0.96, which is 43 of 45, against 0.98 for their soft-set
# classifier. One split is a matter of luck, so we try 200. They also rescaled each feature, but we
# need not: that multiplies every class's score by the same number.
#
# Two cautions. The copy of the paper that this lesson rests on has lost most of its tables, and it
# is not certain which class the rows with these figures describe. And of its two soft sets only the
# midrange variant is legible; the class mean is our reading of the second. The fallback is our own
# rule, since the paper does not say what to do when every score is 0.

# %%
with when_ready():
    rng = np.random.default_rng(0)
    results = {"normal": [], "triangular": []}
    outside = []
    for _ in range(200):
        train, test = np.split(rng.permutation(150), [105])
        for density, accuracies in results.items():
            guess = bayes_predict(X_iris[train], y_iris[train], X_iris[test], density)
            accuracies.append(np.mean(guess == y_iris[test]))
        _, centre, spread = map(np.asarray, bayes_fit(X_iris[train], y_iris[train]))
        too_far = np.abs(X_iris[test, None] - centre) > np.sqrt(6) * spread
        outside.append(too_far.any(axis=2).all(axis=1).mean())
    for density, accuracies in results.items():
        extremes = f"from {min(accuracies):.2f} to {max(accuracies):.2f}"
        print(f"{density:>10}: {np.mean(accuracies):.3f} on average, {extremes}")
    print(f"Test flowers that needed the fallback: {np.mean(outside):.1%}")

# %% [markdown]
# **Written question (2 points).** The two curves look almost the same, and yet the triangles can
# say nothing about a good share of the test flowers. Explain how an almost ordinary flower comes to
# score 0 for its own species. What would happen to that share with 30 features, and why?

# %%
# question: hard_edges

# %% [markdown]
# ## 8. Strengths and limits
#
# | | Strength | Limit |
# |---|---|---|
# | Training | One pass, and a few rows per class will do | A constant feature gives $\sigma = 0$ |
# | Predicting | Fast, and gives probabilities | They are too sure when features are related |
# | Boundary | Curved, for any number of classes | One hump for each class and feature |
# | Features | Units do not matter | It cannot use how features vary together |
# | Normal density | Every sample gets an answer | Outliers drag the mean and the spread |
# | Triangular density | It can say "like nothing I have seen" | One odd value rules a class out |
#
# ## Sources
#
# Hałatek, Wiltos and Wróbel (2022), *Iris database - Effectiveness of selected classifiers*, IVUS
# 2022, CEUR-WS Vol-3611, paper 21. The data is from the UCI Machine Learning Repository; see
# `data/CREDITS.md`.
