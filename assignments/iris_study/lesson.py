# %% [markdown]
# # The Iris study: which classifier is best?
#
# Hałatek, Wiltos and Wróbel (2022) set three families of classifiers against each other on the Iris
# flowers, and named a winner: the soft set, with an accuracy of 0.98 against 0.96 for the other
# two. You will repeat their experiment, and then ask what every such table should be asked:
# **would it come out the same way again?** The classifiers are given. Your work is the experiment.
#
# Two cautions. The copy of the paper that this lesson rests on has lost most of its tables. Three
# rows of the final comparison survive, and it is not certain which class they describe. And only
# the midrange soft set is legible in it: the class mean is our reading of its second variant.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine, and so are scikit-learn, scipy and functions
# pasted from your own earlier work. No function may change the arrays it is given.

# %%
import numpy as np
import pandas as pd
import plots
from provided import NAMES, classify

# %%
iris = pd.read_csv("data/iris.csv")
X_iris, y_iris = iris.iloc[:, :4].to_numpy(), iris["species"].to_numpy()
species = ["setosa", "versicolor", "virginica"]

# %% [markdown]
# ## 1. The contestants
#
# `classify(name, X_train, y_train, X_test)` trains one of the twelve classifiers in `NAMES`, and
# returns its labels for `X_test`.
#
# | Family | It picks | Names |
# |---|---|---|
# | KNN | The commonest label of the $k$ nearest | `"knn euclidean 1"` to `"knn manhattan 4"` |
# | Soft set | The class centre with the nearest weighted sum | `"soft midrange"`, `"soft mean"` |
# | Naive Bayes | The likeliest class, by its densities | `"bayes normal"`, `"bayes triangular"` |
#
# The soft sets give sepal length, sepal width, petal length and petal width the paper's weights:
# 0.1, 0, 0.5 and 0.4. A flower that lies outside every triangle is left to the normal density,
# which is our own rule. Here is one of each family, shown only the petals. They draw very different
# maps, but look at how few *flowers* they disagree on.

# %%
finalists = ["knn euclidean 3", "soft midrange", "bayes normal"]

# %%
plots.show_regions(classify, X_iris, y_iris, finalists, species)

# %% [markdown]
# ## 2. The paper's experiment
#
# A classifier must be tested on flowers that it has not seen, so the paper holds back 30%: 45 of
# the 150. The file is sorted by species, so its last 45 rows are all virginicas. We must shuffle.
# `rng.permutation(n)` gives the numbers 0 to $n - 1$ in random order. **(3 points)**

# %%
# question: random_split

# %% [markdown]
# Now the contest itself. First, each feature is **min-max normalized**, so that its units do not
# decide how much it counts:
#
# $$x' = \frac{x - \min}{\max - \min}.$$
#
# The paper does this before splitting. We take the minimum and maximum from the **training rows
# alone**, since the test rows stand for flowers not yet picked. If a feature's training values are
# 2, 4 and 10, they become 0, 0.25 and 1, and a test value of 12 becomes 1.25. That is as it should
# be. Then every classifier gets the *same* split, and we note its **accuracy**, the share of test
# rows that it labels correctly. **(6 points)**

# %%
# question: split_accuracies

# %%
with when_ready():
    train, test = random_split(150, 0.3, np.random.default_rng(2022))
    one_split = np.asarray(split_accuracies(X_iris, y_iris, [(train, test)], NAMES))[0]
    plots.show_one_split(one_split, NAMES, len(test))

# %% [markdown]
# ## 3. Class by class
#
# One number hides *where* the errors fall. So take each class in turn as "positive", and all others
# as "negative". Count its members that were found (TP) and missed (FN), and the other samples that
# were wrongly given its label (FP) or rightly not (TN).
#
# | Rate | Formula | It asks | TP 13, FN 2, FP 0, TN 30 |
# |---|---|---|---|
# | Accuracy | (TP + TN) / all | How often is "this class or not" right? | 0.96 |
# | Sensitivity | TP / (TP + FN) | How many of its members are found? | 0.87 |
# | Precision | TP / (TP + FP) | When it is named, how often is that right? | 1.00 |
# | F1 | 2 TP / (2 TP + FP + FN) | Are both of those high? | 0.93 |
# | Specificity | TN / (TN + FP) | How many of the others are kept out? | 1.00 |
#
# The last column has the numbers of the paper's two rows with 0.96, as we read them. Check it by
# hand. **(4 points)**

# %%
# question: class_table

# %% [markdown]
# Here are the tables for your split. When setosa is never confused, every error is between the
# other two, and each of *their* accuracies equals the overall one. That is why we may set the
# paper's rows beside overall accuracies, if they describe one of those two.

# %%
with when_ready():
    scaled = (X_iris - X_iris[train].min(axis=0)) / np.ptp(X_iris[train], axis=0)
    rates = ["accuracy", "sensitivity", "precision", "F1", "specificity"]
    for name in finalists:
        guess = classify(name, scaled[train], y_iris[train], scaled[test])
        table = pd.DataFrame(np.asarray(class_table(y_iris[test], guess)), species, rates)
        print(name, table.round(2), sep="\n", end="\n\n")

# %% [markdown]
# ## 4. Again, 200 times
#
# Another shuffle would have put other flowers in the test set. Before you run the next cell, guess
# how far one classifier's accuracy moves from split to split. It takes a few seconds.

# %%
with when_ready():
    rng = np.random.default_rng(0)
    splits = [random_split(150, 0.3, rng) for _ in range(200)]
    results = pd.DataFrame(np.asarray(split_accuracies(X_iris, y_iris, splits, NAMES)))
    results.columns = NAMES
    plots.show_spread(results)

# %% [markdown]
# Imagine 200 teams, each with one of these splits, and each writing a paper that names a winner.
# What share would name each classifier? With 45 test flowers ties are common, so they must be
# shared fairly: `argmax` would hand them all to whoever is listed first.
#
# | Split | A | B | C | The win goes to |
# |---|---|---|---|---|
# | 0 | 0.9 | 0.8 | 0.7 | A |
# | 1 | 0.8 | 0.8 | 0.6 | half to A, and half to B |
#
# Here the shares are 0.75, 0.25 and 0. **(2 points)**

# %%
# question: win_shares

# %%
with when_ready():
    plots.show_wins(win_shares(results[finalists].to_numpy()), finalists)

# %% [markdown]
# ## 5. Is the lead real?
#
# A split with awkward flowers is hard for everyone. So compare two classifiers **split by split**:
# take the differences $d_j = a_j - b_j$ of their accuracies, in which shared luck cancels. Their
# mean is the **gap**.
#
# If the $J$ splits were independent, the gap's standard error would be $\sqrt{s^2 / J}$, where
# $s^2 = \frac1J \sum_j (d_j - \text{gap})^2$. Then enough shuffling would make any gap look
# certain. But shuffling picks no new flowers: it is always the same 150. A correction due to Nadeau
# and Bengio allows roughly for the overlap, with a term that no number of splits can shrink:
#
# $$\text{error} = \sqrt{\Big(\frac1J + \frac{n_\text{test}}{n_\text{train}}\Big)\, s^2}.$$
#
# With $a = (0.9, 1.0)$ and $b = (0.9, 0.8)$, the differences are 0 and 0.2, so the gap is 0.1 and
# $s^2 = 0.01$. With 70 training rows and 35 test rows, the error is
# $\sqrt{(1/2 + 1/2) \cdot 0.01} = 0.1$. As a rule of thumb, a gap of less than two errors could
# well be luck. **(3 points)**

# %%
# question: paired_gap

# %%
with when_ready():
    soft = results["soft midrange"].to_numpy()
    rivals = [name for name in NAMES if name != "soft midrange"]
    gaps = {name: paired_gap(soft, results[name].to_numpy(), 105, 45) for name in rivals}
    plots.show_gaps(gaps, "soft midrange")

# %% [markdown]
# **Written question (3 points).** Does the paper's winner hold? Write a short paragraph for someone
# who has seen only "0.98 against 0.96". Say how many flowers that margin is, quote your own numbers
# from the 200 splits, and say what can and what cannot be concluded.

# %%
# question: verdict

# %% [markdown]
# ## 6. Was the contest fair?
#
# The authors found the soft set's weights by studying the correlations in the Iris data, and then
# trying values until the results were best. They also took the best variant of each family into the
# final comparison.
#
# **Written question (3 points).** Why can these steps flatter a result? Add a code cell below your
# answer, and test it: give KNN and naive Bayes the same hint, that the petals matter most, and
# report what becomes of the soft set's lead. (`classify` wants four columns, and
# `X_iris[:, [2, 3, 2, 3]]` has the petals twice.) Last, say how you would run a fair contest.

# %%
# question: fair_contest

# %% [markdown]
# ## 7. What each kind of experiment can tell you
#
# | | Strength | Limit |
# |---|---|---|
# | One split | Quick, and honest if the test rows are used once | One flower moves it by 0.02 |
# | Class tables | Show where the errors fall | Each rate rests on about 15 flowers |
# | Many splits | Average out the luck of the shuffle | Not the luck of which flowers were picked |
# | Win shares | Show how often a ranking would repeat | Ignore the size of a win |
# | Paired gap | Shared luck cancels | Its error is only an approximation |
#
# ## Sources
#
# Hałatek, Wiltos and Wróbel (2022), *Iris database - Effectiveness of selected classifiers*, IVUS
# 2022, CEUR-WS Vol-3611, paper 21. The data is from the UCI Machine Learning Repository; see
# `data/CREDITS.md`.
