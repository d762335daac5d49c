# %% [markdown]
# # Project: banknotes, then data of your own
#
# A cash machine has a moment to tell a forged note from a real one. Lopez-Bernal and colleagues
# (2021) report that three simple classifiers all get more than 97 notes in 100 right, and they set
# students a project: replicate that, then try the methods on a problem of your own. This is that
# project. In sections 1 to 5 you build a small toolkit and test it against their table. In section
# 6 you use it where nobody has printed the answer.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract. You may use
# any of numpy, pandas and scikit-learn, or paste in functions that you wrote earlier. No function
# may change the data it is given.

# %%
import numpy as np
import pandas as pd
import plots
from provided import CLASSIFIERS, METRICS, MODELS, PRINTED, classify

# %% [markdown]
# ## 1. From a table to arrays
#
# Each row describes a photograph of a genuine or a forged note. Three features are statistics of
# the picture's wavelet transform, which picks out fine print; the fourth is its entropy. The file
# does not say which class is the forged one, so we keep to "class 0" and "class 1".

# %%
notes = pd.read_csv("data/banknote.csv")

# %%
notes.groupby("class").agg(["mean", "std"]).round(1)

# %% [markdown]
# This table is tidy, but yours may have names, gaps, and labels such as `"yes"`. So write the first
# tool for any table. Look up pandas' `select_dtypes`, `notna` and `dropna`. Mind that a label can
# be a number too: left among the features, it gives wonderful and worthless results. **(3 points)**

# %%
# question: to_arrays

# %%
with when_ready():
    X, y = map(np.asarray, to_arrays(notes, "class", 1))
    plots.show_pairs(X, y, list(notes.columns[:4]))

# %% [markdown]
# No single feature parts the classes, but in pairs they nearly come apart, along curved borders.
# Which would you bet on: a vote of neighbours (KNN), or a flat boundary (LDA, the perceptron)?
#
# ## 2. Folds that keep the balance
#
# In **cross-validation** the samples are dealt into folds, and each fold is the test set once while
# the others train. If a class is rare, a blind deal can leave a fold without it, and then half of
# the metrics mean nothing. A **stratified** deal shuffles and deals each class on its own. With the
# labels `[0, 0, 0, 0, 1, 1]` and two folds, `[1, 0, 0, 1, 0, 1]` is such a deal: each fold gets two
# zeros and a one. **(3 points)**

# %%
# question: stratified_folds

# %% [markdown]
# ## 3. The table
#
# For each model, and each fold of each repeat:
#
# 1. **Standardize**: replace each feature $x$ by $(x - \mu) / \sigma$. It is best to take $\mu$ and
#    $\sigma$ from the training rows alone. The paper took them from all rows; both are accepted.
# 2. **Classify** with `y_pred, scores = classify(model, X_train, y_train, X_test, k)`.
# 3. **Measure**. Count the true positives (TP), false positives (FP: predicted 1, really 0), false
#    negatives (FN) and true negatives (TN), and work out the eight metrics below.
#
# Then average over the folds. As a worked example, take one feature and KNN with $k = 1$. Fold 0
# holds the values 0, 6 and 10, with labels 0, 0, 1. Fold 1 holds 1 and 9, with labels 0, 1. The
# only error is the 6, whose nearest training value is 9.
#
# | Metric | Formula | Fold 0 | Fold 1 | Mean |
# |---|---|---|---|---|
# | `auc` | share of (class 1, class 0) pairs where 1 scores higher; ties half | 3/4 | 1 | 7/8 |
# | `acc` | (TP + TN) / all | 2/3 | 1 | 5/6 |
# | `tpr` | TP / (TP + FN) | 1 | 1 | 1 |
# | `fnr` | FN / (TP + FN) | 0 | 0 | 0 |
# | `fpr` | FP / (FP + TN) | 1/2 | 0 | 1/4 |
# | `tnr` | TN / (FP + TN) | 1/2 | 1 | 3/4 |
# | `ppv` | TP / (TP + FP) | 1/2 | 1 | 3/4 |
# | `npv` | TN / (TN + FN) | 1 | 1 | 1 |
#
# This is a large function, so give it helpers. `roc_auc_score` and
# `confusion_matrix` in `sklearn.metrics` are allowed, and a data frame's `mean` skips nan.
# **(7 points)**

# %%
# question: results_table

# %% [markdown]
# Now the paper's protocol: five folds, 100 repeats and $k = 4$. It takes up to half a minute.
#
# To enter a classifier of your own, write a function of `(X_train, y_train, X_test, k)` that
# returns `(y_pred, scores)`. Set `CLASSIFIERS["mine"]` to it, and pass `[*MODELS, "mine"]` below.

# %%
with when_ready():
    rng = np.random.default_rng(2021)
    folds = np.array([stratified_folds(y, 5, rng) for _ in range(100)])
    ours = results_table(X, y, folds, MODELS, 4)
    display(pd.concat({"yours": ours, "printed": PRINTED}).astype(float).round(4))
    plots.show_errors(ours, PRINTED)

# %% [markdown]
# ## 4. Did it replicate?
#
# Your folds are not theirs, so the last digits will differ. Decide how near is near enough, and let
# a function do the comparing: the eye finds what it hopes for. We allow 0.005, which is about seven
# of the 1,372 notes. **(2 points)**

# %%
# question: disagreements

# %%
with when_ready():
    for model, metric in disagreements(ours, PRINTED, 0.005):
        mine, theirs = ours.loc[model, metric], PRINTED.loc[model, metric]
        print(f"{model:>10} {metric}: yours {mine:.4f}, printed {theirs:.4f}")

# %% [markdown]
# A disagreement need not be your bug: look for the printed value elsewhere in your row.
#
# The table holds another surprise. LDA has the best AUC and the worst accuracy. Here are the scores
# that it gives the notes after training on all of them; it predicts 1 to the right of the line.

# %%
with when_ready():
    plots.show_scores(y, classify("lda", X, y, X, 4)[1])

# %% [markdown]
# ## 5. Too good to be true?
#
# KNN gets hardly a note wrong, and such a result deserves suspicion. If the file holds the same row
# twice, one copy can be in training while the other is tested, and KNN finds it at distance 0. That
# is a **leak**: it tests memory. A tuple of a row can be the key of a dictionary. **(2 points)**

# %%
# question: seen_in_training

# %%
with when_ready():
    print(np.sum(seen_in_training(X, folds[0])), "of", len(y), "notes have a copy in training.")
    X_once, y_once = map(np.asarray, to_arrays(notes.drop_duplicates(), "class", 1))
    folds_once = np.array([stratified_folds(y_once, 5, rng) for _ in range(10)])
    without = results_table(X_once, y_once, folds_once, ["knn"], 4).loc["knn", "acc"]
    print(f"KNN's accuracy: {ours.loc['knn', 'acc']:.4f} with copies, {without:.4f} without.")

# %% [markdown]
# **Written question (3 points).** Give your verdict in three short paragraphs. Which parts of the
# paper's table replicate, and what do you make of the rest? How can LDA have the best AUC and the
# worst accuracy? Do the copies explain KNN's lead?

# %%
# question: replication_verdict

# %% [markdown]
# ## 6. Your own data
#
# Choose a problem with two classes that you care about. Aim for 150 to 5,000 rows, two or more
# numeric features, and at least 25 rows of the rarer class. The UCI Machine Learning Repository and
# OpenML have hundreds. Use no private data about people, and none of this course's data sets. Keep
# in mind what each method needs:
#
# | Method | Does well when | Suffers from |
# |---|---|---|
# | KNN | The border is curved, and samples are plenty | Useless features; a rare class |
# | LDA | The classes are blobs of like shape | Unequal spreads; a curved border |
# | Perceptron | A flat boundary parts the classes cleanly | Overlap: it never settles |
#
# Your tools do most of the work:
#
# ```python
# my_X, my_y = to_arrays(pd.read_csv("my_data.csv"), "outcome", "yes")
# plots.show_pairs(my_X, my_y, ["first feature", "second feature", "third feature"])
# my_rng = np.random.default_rng(0)
# my_folds = np.array([stratified_folds(my_y, 5, my_rng) for _ in range(20)])
# my_table = results_table(my_X, my_y, my_folds, MODELS, 5)
# plots.show_errors(my_table)
# ```

# %% [markdown]
# **Project report (10 points).** Write about 400 words below, and add your code cells and plots
# straight after that cell. Staff read them as you saved them, so run them before you hand in.
#
# 1. **The data.** Its source and licence, the two classes and their sizes, and what you dropped.
# 2. **A prediction.** Plot the data. Before you run anything, say which method should win, and why.
# 3. **The experiment.** Give the table for all three models. How did you choose $k$? Any copies?
# 4. **The reading.** What would always guessing the larger class score? Which error costs more in
#    your problem, and so which metric matters most?
# 5. **The explanation.** Why did the methods rank as they did? What can your study *not* show?
#
# A wrong prediction or a poor accuracy costs nothing if you explain it.

# %%
# question: own_data

# %% [markdown]
# ## Sources
#
# D. Lopez-Bernal, D. Balderas, P. Ponce and A. Molina (2021), *Education 4.0: Teaching the Basics
# of KNN, LDA and Simple Perceptron Algorithms for Binary Classification Problems*, Future Internet
# 13(8), 193. The data is V. Lohweg's, from the UCI Machine Learning Repository; see
# `data/CREDITS.md`.
