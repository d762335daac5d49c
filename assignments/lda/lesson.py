# %% [markdown]
# # Linear discriminant analysis
#
# Hold two clouds of points up to a lamp, and turn them. From most angles their shadows run
# together; from a good one they fall apart. In 1936 Ronald Fisher showed how to *calculate* the
# best angle. In this notebook you build his method, use it to draw four-dimensional flowers on a
# flat page, and turn it into a classifier that matches a published study on two medical data sets.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine. Use numpy (`np.linalg` too) and plain Python, and
# not scikit-learn or statsmodels. No function may change the arrays it is given.

# %%
import numpy as np
import pandas as pd
import plots

# %% [markdown]
# ## 1. Shadows on a line
#
# Our data is an array `X` of shape (n, d), with one sample in each row, and labels `y`. Choose a
# direction $w$. The dot product $w \cdot x$ turns a sample into one number, its **projection**:
# for a $w$ of length 1, that is where its shadow falls on the line along $w$.
#
# Which line keeps two classes apart? The obvious choice runs from one class's mean to the other's.
# Here it is, beside a guess. Judge them by the histograms.

# %%
X_clouds, y_clouds = plots.clouds(60, 60)
gap = X_clouds[y_clouds == 1].mean(axis=0) - X_clouds[y_clouds == 0].mean(axis=0)

# %%
plots.show_shadows(X_clouds, y_clouds, {"From mean to mean": gap, "A guess": np.array([1, -0.5])})

# %% [markdown]
# ## 2. Two kinds of scatter
#
# The guess wins. We want the classes far **between** each other, but also tight **within**
# themselves, and each wish gets a (d, d) matrix. Let class $c$ have $n_c$ rows with mean $\mu_c$,
# and let $\mu$ be the mean of all rows:
#
# $$S_B = \sum_c n_c\,(\mu_c - \mu)(\mu_c - \mu)^\top, \qquad
# S_W = \sum_c \; \sum_{x \text{ in class } c} (x - \mu_c)(x - \mu_c)^\top.$$
#
# $v v^\top$ is the **outer product**, the matrix whose $(i, j)$ entry is $v_i v_j$. In numpy it is
# `np.outer(v, v)`. Beware: `v.T` does nothing to a 1-D array.
#
# ### A worked example
#
# | Class | Points | Mean $\mu_c$ | Deviations $x - \mu_c$ | $\mu_c - \mu$ |
# |---|---|---|---|---|
# | 0 | (0, 0), (1, 2), (2, 1) | (1, 1) | (−1, −1), (0, 1), (1, 0) | (−1.5, 0) |
# | 1 | (3, 0), (4, 2), (5, 1) | (4, 1) | (−1, −1), (0, 1), (1, 0) | (1.5, 0) |
#
# The mean of all six is $\mu = (2.5, 1)$. The two classes happen to contribute equally, so
#
# $$S_B = 2 \cdot 3 \begin{pmatrix} 2.25 & 0 \\ 0 & 0 \end{pmatrix}
# = \begin{pmatrix} 13.5 & 0 \\ 0 & 0 \end{pmatrix},$$
#
# $$S_W = 2 \left[ \begin{pmatrix} 1 & 1 \\ 1 & 1 \end{pmatrix}
# + \begin{pmatrix} 0 & 0 \\ 0 & 1 \end{pmatrix} + \begin{pmatrix} 1 & 0 \\ 0 & 0 \end{pmatrix}
# \right] = \begin{pmatrix} 4 & 2 \\ 2 & 4 \end{pmatrix}.$$
#
# The 2 off the diagonal says that within a class the features rise together: the clouds are tilted.
# To pick out the rows of class `c`, write `X[y == c]`. **(4 points)**

# %%
# question: scatter_matrices

# %% [markdown]
# ## 3. A score for a direction
#
# Why matrices? Because they hold the scatter along *every* direction at once. A deviation $v$ has
# the squared shadow $(w \cdot v)^2 = w^\top (v v^\top)\, w$, so $w^\top S_W\, w$ sums the squared
# deviations of all the shadows, and likewise for $S_B$. **Fisher's criterion** is their ratio:
#
# $$J(w) = \frac{w^\top S_B\, w}{w^\top S_W\, w}.$$
#
# In the example, $w = (1, 0)$ runs from mean to mean and scores $13.5 / 4 = 3.375$, while
# $w = (2, -1)$ scores $54 / 12 = 4.5$. Doubling $w$ multiplies top and bottom by 4, so only the
# direction counts. The matrix product in numpy is `@`. **(2 points)**

# %%
# question: fisher_criterion

# %% [markdown]
# In the plane we can simply try every angle. The line from mean to mean lies near 0°.

# %%
with when_ready():
    plots.show_criterion(fisher_criterion, *scatter_matrices(X_clouds, y_clouds))

# %% [markdown]
# ## 4. The best directions
#
# With 30 features there are too many angles to try. But at the peak the gradient of $J$ is zero,
# and the quotient rule turns that into $S_B\, w = J(w)\, S_W\, w$, or
#
# $$S_W^{-1} S_B\, w = J(w)\, w.$$
#
# A vector that a matrix merely stretches is an **eigenvector** of it, and the stretch is its
# **eigenvalue**. So the best $w$ is an eigenvector of $S_W^{-1} S_B$, and since the eigenvalue is
# the score, it is the one with the largest. The next eigenvector is the best direction whose
# shadows are uncorrelated with the first one's, and so on. $C$ class means span at most $C - 1$
# dimensions, so there are at most that many useful directions. Check the example:
#
# $$S_W^{-1} S_B = \begin{pmatrix} 4.5 & 0 \\ -2.25 & 0 \end{pmatrix}
# \quad\text{sends}\quad \begin{pmatrix} 2 \\ -1 \end{pmatrix} \quad\text{to}\quad
# \begin{pmatrix} 9 \\ -4.5 \end{pmatrix} = 4.5 \begin{pmatrix} 2 \\ -1 \end{pmatrix}.$$
#
# `np.linalg.solve(A, B)` computes $A^{-1} B$. `np.linalg.eig` returns the eigenvalues, **in no
# particular order**, and a matrix with the matching eigenvectors as its **columns**. Rounding may
# give them tiny imaginary parts, which `.real` drops. (Its cousin `eigh` is only for symmetric
# matrices, and this one is not.) **(4 points)**

# %%
# question: lda_directions

# %%
with when_ready():
    best = lda_directions(X_clouds, y_clouds, 1)
    plots.show_shadows(X_clouds, y_clouds, {"From mean to mean": gap, "Fisher's direction": best})

# %% [markdown]
# **Written question (2 points).** On Fisher's line the two projected means are *closer* together
# than on the left. Why is it the better line all the same? What shape would the clouds need for the
# two lines to be the same?

# %%
# question: best_direction

# %% [markdown]
# Now for Fisher's own data: 150 irises of three species, with four measurements each. Three classes
# give two directions, just enough for a picture. See how little the second one adds.

# %%
iris = pd.read_csv("data/iris.csv")
X_iris, y_iris = iris.iloc[:, :4].to_numpy(), iris["species"].to_numpy()

# %%
with when_ready():
    W = np.real(lda_directions(X_iris, y_iris, 2))
    plots.show_projection(X_iris, y_iris, W, ["setosa", "versicolor", "virginica"])
    for name, direction in zip(["first", "second"], W.T, strict=True):
        print(
            name, "J =", np.round(fisher_criterion(direction, *scatter_matrices(X_iris, y_iris)), 2)
        )

# %% [markdown]
# ## 5. From a direction to a classifier
#
# To classify, we must also choose where to cut the line. Suppose that classes 0 and 1 are normal
# (bell-shaped) clouds with one shared covariance $\Sigma$, and that their shares of the data, the
# **priors**, are $n_0 / n$ and $n_1 / n$. Put that into Bayes' rule, and the terms in $x^2$ cancel.
# What is left is linear, and gives the method its name:
#
# $$\ln \frac{P(\text{class } 1 \mid x)}{P(\text{class } 0 \mid x)} = w \cdot x + b,$$
#
# $$\Sigma = \frac{S_W}{n - 2}, \qquad w = \Sigma^{-1} (\mu_1 - \mu_0), \qquad
# b = -\,w \cdot \frac{\mu_0 + \mu_1}{2} + \ln \frac{n_1}{n_0}.$$
#
# We divide by $n - 2$ because two means were estimated from the same rows. This $w$ is Fisher's
# direction again, with no eigenvectors needed. The first term of $b$ puts the boundary halfway
# between the means; the second pushes it towards the rarer class, which needs more evidence.
#
# In the example $\Sigma = S_W / 4$ and $\mu_1 - \mu_0 = (3, 0)$, so $w = (4, -2)$, and
# $b = -(4 \cdot 2.5 - 2 \cdot 1) + \ln 1 = -8$. **(6 points)**

# %%
# question: lda_fit

# %% [markdown]
# A positive **score** $w \cdot x + b$ says that class 1 is the likelier. The point (2, 1) scores
# $8 - 2 - 8 = -2$, so it is class 0. What about (3, 0)? **(2 points)**

# %%
# question: lda_predict

# %% [markdown]
# Here are your classifier's decision regions, for wider clouds. On the left the boundary crosses
# the black line at its middle. Where does it cross when class 1 is rare?

# %%
with when_ready():
    samples = {
        "100 against 100": plots.clouds(100, 100, width=0.9),
        "190 against 10": plots.clouds(190, 10, width=0.9),
    }
    plots.show_regions(lda_fit, lda_predict, samples)

# %% [markdown]
# ## 6. Real data
#
# The Cleveland data has 13 findings for each of 297 heart patients, and the Wisconsin data has 30
# measurements of 569 breast tumours. We cut each into five parts, and score every part with a rule
# fitted to the other four. Lopez-Bernal and colleagues (2021) report accuracies of 0.8349 and
# 0.9564, as means of 100 such shuffles; a single shuffle usually lands within 0.015 of them.
#
# We do not rescale the features, and need not: if a feature's numbers are made ten times larger,
# $\Sigma^{-1}$ makes its weight ten times smaller, and every score stays as it was.

# %%
with when_ready():
    results = {}
    for name, classes in [
        ("Cleveland", ["healthy", "disease"]),
        ("Wisconsin", ["benign", "malignant"]),
    ]:
        table = pd.read_csv(f"data/{name.lower()}.csv").to_numpy()
        X, y = table[:, :-1], table[:, -1].astype(int)
        scores, right = np.zeros(len(y)), 0
        for test in np.array_split(np.random.default_rng(0).permutation(len(y)), 5):
            w, b = lda_fit(np.delete(X, test, axis=0), np.delete(y, test))
            scores[test] = X[test] @ w + b
            right += np.sum(lda_predict(X[test], w, b) == y[test])
        results[f"{name}: accuracy {right / len(y):.4f}"] = scores, y, classes
    plots.show_scores(results)

# %% [markdown]
# Look at Wisconsin's errors: nearly all are malignant tumours called benign. That class is much
# more spread out than the other, and LDA has assumed that the two have the same shape.
#
# ## 7. Where it fails
#
# Anyone can tell these two classes apart at a glance.

# %%
X_rings, y_rings = plots.rings(100)

# %%
with when_ready():
    plots.show_regions(lda_fit, lda_predict, {"Rings": (X_rings, y_rings)})

# %% [markdown]
# **Written question (2 points).** Why can LDA not? Say what $S_B$ is like here, and whether another
# straight line could solve it. Then propose a third feature, computed from the two that we have,
# with which the same `lda_fit` would succeed, and say why. You may add a cell and try it.

# %%
# question: where_it_fails

# %% [markdown]
# ## 8. Strengths and limits
#
# | | Strength | Limit |
# |---|---|---|
# | Training | One formula, with nothing to tune | $S_W$ has no inverse if rows are too few |
# | Predicting | One dot product; the data can be discarded | The boundary is always flat |
# | Model | Scores are log odds, and priors are explicit | It assumes that classes share one shape |
# | Features | Units do not matter; handles correlation | An outlier drags means and scatter |
# | Pictures | Shows many features in a few directions | At most $C - 1$ of them for $C$ classes |
#
# ## Sources
#
# R. A. Fisher (1936), *The Use of Multiple Measurements in Taxonomic Problems*, Annals of Eugenics
# 7(2). D. Lopez-Bernal, D. Balderas, P. Ponce and A. Molina (2021), *Education 4.0: Teaching the
# Basics of KNN, LDA and Simple Perceptron Algorithms for Binary Classification Problems*, Future
# Internet 13(8), 193. The data is from the UCI Machine Learning Repository; see `data/CREDITS.md`.
