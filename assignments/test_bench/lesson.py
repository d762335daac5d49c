# %% [markdown]
# # The test bench: replicating a published comparison
#
# A paper prints a table and names a winner. Should you believe it? The best way to find out is to
# run the experiment again. Lopez-Bernal and colleagues (2021) compared KNN, LDA and the perceptron
# on medical data, and invited students to repeat their work. You will build their test bench, get
# their accuracies to about two decimal places, and find that some of their columns do not hold
# what the headings say.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError` or `...`,
# write your answer there, run the cell, and run the check below it. The docstring is the contract.
# The classifiers are given, because this time the *experiment* is the work. You may use any of
# numpy, pandas, scipy, scikit-learn and statsmodels, or paste in functions that you wrote earlier.
# No function may change the data it is given.

# %%
import numpy as np
import pandas as pd
import plots
from provided import CLASSIFIERS, METRICS, MODELS, PRINTED, classify

# %% [markdown]
# ## 1. The claim
#
# | Data | Patients | Features | Label 1 means | Neighbours for KNN |
# |---|---|---|---|---|
# | Cleveland | 297 | 13 clinical findings | heart disease | 23 |
# | Wisconsin | 569 | 30 measurements of cell nuclei | a malignant tumour | 5 |
#
# The protocol is **5-fold cross-validation, repeated 100 times**, on standardized features. Each
# number in the paper's tables is a mean over those 500 folds. Here is its Wisconsin table.

# %%
datasets = {}
for name, k in [("cleveland", 23), ("wisconsin", 5)]:
    table = pd.read_csv(f"data/{name}.csv")
    datasets[name] = (table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy(), k)

# %%
PRINTED["wisconsin"]

# %% [markdown]
# ## 2. Folds
#
# Cross-validation deals the patients into five hands, the *folds*. Each fold is the test set once,
# while the other four train the model. The result depends a little on the deal, so we shuffle and
# repeat. One deal fits in one row of numbers: `[1, 0, 2, 0, 1, 2, 0]` puts samples 1, 3 and 6 in
# fold 0. Think of how to write down *some* row with even folds; `rng.permutation` does the rest.
# **(2.5 points)**

# %%
# question: assign_folds

# %%
with when_ready():
    plots.show_folds(assign_folds(20, 5, 3, np.random.default_rng(0)))

# %% [markdown]
# ## 3. Standardize without peeking
#
# To standardize a feature, replace each value $x$ by $(x - \mu) / \sigma$. The test rows stand for
# patients whom we have not met, so $\mu$ and $\sigma$ must come from the training rows alone. With
# training values 1 and 5, $\mu = 3$ and $\sigma = 2$. They become −1 and 1, and a test value of 9
# becomes 3.
#
# The paper standardized each data set as a whole, before splitting it. That *leaks* a little of the
# test set into training. On this data it hardly matters, but we will do it properly. **(3 points)**

# %%
# question: prepare_fold

# %% [markdown]
# ## 4. Eight ways to be right
#
# A classifier gives each patient a **score**, and predicts 1 where the score is high enough. Each
# prediction is a true positive (TP), a false positive (FP: predicted 1, really 0), a false negative
# (FN: predicted 0, really 1) or a true negative (TN). Work through these eight patients:
#
# | Truth | 1 | 1 | 1 | 0 | 0 | 0 | 0 | 0 |
# |---|---|---|---|---|---|---|---|---|
# | Score | 0.9 | 0.8 | 0.4 | 0.7 | 0.6 | 0.4 | 0.2 | 0.1 |
# | Prediction | 1 | 1 | 0 | 1 | 1 | 0 | 0 | 0 |
# | Outcome | TP | TP | FN | FP | FP | TN | TN | TN |
#
# | Metric | The question it answers | Formula | Here |
# |---|---|---|---|
# | `acc` | How many predictions are right? | (TP + TN) / all | 5/8 |
# | `tpr` | Of the ill, how many are found? | TP / (TP + FN) | 2/3 |
# | `fnr` | Of the ill, how many are missed? | FN / (TP + FN) | 1/3 |
# | `fpr` | Of the well, how many are alarmed? | FP / (FP + TN) | 2/5 |
# | `tnr` | Of the well, how many are cleared? | TN / (FP + TN) | 3/5 |
# | `ppv` | Of the alarmed, how many are ill? | TP / (TP + FP) | 2/4 |
# | `npv` | Of the cleared, how many are well? | TN / (TN + FN) | 3/4 |
# | `auc` | How often does an ill patient outscore a well one? | pairs won / pairs | 12.5/15 |
#
# For the AUC, the area under the ROC curve, there are 3 × 5 pairs. The scores 0.9 and 0.8 win five
# each; 0.4 wins two and ties one, which counts half. If you read the paper, beware: its equation 6
# has TP + FN on top of the accuracy, which is a misprint. **(4 points)**

# %%
# question: eight_metrics

# %% [markdown]
# ## 5. Run the bench
#
# The three classifiers are behind one function, where `model` is `"knn"`, `"lda"` or
# `"perceptron"`, and `k` is the number of neighbours:
#
# ```python
# y_pred, scores = classify(model, X_train, y_train, X_test, k)
# ```
#
# Join the parts. Keep a row for every fold, because we will need the spread as well as the mean.
# `pd.DataFrame` turns a list of dicts into a table. **(6 points)**

# %%
# question: cross_validate

# %% [markdown]
# Now the whole protocol: 3,000 models are trained, which takes from ten seconds to a minute. All
# three classifiers get the *same* folds, so that none is luckier in the deal.
#
# To enter a classifier of your own, write a function of `(X_train, y_train, X_test, k)` that
# returns `(y_pred, scores)`. Set `CLASSIFIERS["mine"]` to it, and add `"mine"` to `entrants`.

# %%
with when_ready():
    entrants, tables = [*MODELS], {}
    for name, (X, y, k) in datasets.items():
        folds = np.array(assign_folds(len(y), 5, 100, np.random.default_rng(2021)))
        runs = [cross_validate(X, y, folds, model, k).assign(model=model) for model in entrants]
        tables[name] = pd.concat(runs, ignore_index=True)
    bench = tables
    means = {name: table.groupby("model")[METRICS].mean() for name, table in bench.items()}
    plots.show_accuracies(bench, PRINTED)

# %% [markdown]
# Each box holds the middle half of 500 folds. Your means should lie close to the paper's, and
# single folds far from both: one split alone could have crowned any of the three.
#
# ## 6. Something is off
#
# Now compare *every* column of the Wisconsin table.

# %%
with when_ready():
    display(pd.concat({"yours": means["wisconsin"], "printed": PRINTED["wisconsin"]}).round(4))

# %% [markdown]
# `auc` and `acc` agree, so you ran the same experiment. Yet the rates are off by up to 0.1, and a
# mean of 500 folds does not do that by chance. Still, the printed numbers look familiar. The next
# plot holds each printed column against each of yours. It leaves out the perceptron, whose printed
# rates are not credible: a mean TPR of exactly 1 would need 500 folds without one slip.

# %%
with when_ready():
    plots.show_gaps(PRINTED["wisconsin"], means["wisconsin"])

# %% [markdown]
# What does each printed column really hold? Answer with a dict whose keys are the printed headings
# `"tpr"`, `"tnr"`, `"ppv"` and `"npv"`, and whose values are the names of your matching columns.
# If the paper were right, it would begin `{"tpr": "tpr", ...}`. **(2 points)**

# %%
# question: printed_columns

# %% [markdown]
# The Cleveland table has the same fault, and a second puzzle: the paper does not say which class it
# calls positive. Calling the other class positive swaps TPR with TNR, and PPV with NPV. Here are
# both readings of your results. Allowing for the fault, which did the paper use? **(1 point)**

# %%
with when_ready():
    rates = ["tpr", "tnr", "ppv", "npv"]
    yours = means["cleveland"].loc[["knn", "lda"]]
    readings = {
        "yours, disease positive": yours[rates],
        "yours, healthy positive": yours[["tnr", "tpr", "npv", "ppv"]].set_axis(rates, axis=1),
        "printed": PRINTED["cleveland"].loc[["knn", "lda"], rates],
    }
    display(pd.concat(readings).round(4))

# %%
# question: cleveland_positive

# %% [markdown]
# **Written question (3 points).** What single slip in a program would mix up the columns in just
# this way? Why does it leave `acc` and `auc` alone? A doctor reads LDA's printed Wisconsin TPR: how
# many of 100 malignant tumours does she expect it to miss, and how many would it really miss?

# %%
# question: what_went_wrong

# %% [markdown]
# ## 7. Are the differences real?
#
# Eight metrics and three pairs of models make 24 comparisons, and among so many, some will look
# significant by luck. The paper therefore goes in two steps.
#
# **MANOVA** (multivariate analysis of variance) asks once: do the models differ *at all*? Think of
# each fold as a point, with a coordinate for each metric. Let $W$ be the scatter matrix of the
# points around their own model's mean, and $T$ their scatter around the overall mean. Then
#
# $$\Lambda = \det W \,/\, \det T$$
#
# is **Wilks' lambda**, the share of the scatter that the choice of model does *not* explain. It is
# near 1 if the models are alike. The **p-value** is the chance of so small a $\Lambda$ if they are.
# statsmodels does the arithmetic:
#
# ```python
# from statsmodels.multivariate.manova import MANOVA
#
# test = MANOVA.from_formula("height + weight ~ species", data=animals).mv_test()
# test.results["species"]["stat"]  # a data frame: print it to see its rows and columns
# ```
#
# Build the formula from the list that you are given. **(3 points)**

# %%
# question: manova

# %% [markdown]
# We leave out `fnr` and `fpr`. They are 1 − `tpr` and 1 − `tnr`, so they add nothing, and with them
# both determinants would be 0.

# %%
with when_ready():
    for name, table in bench.items():
        wilks, p = manova(table, ["auc", "acc", "tpr", "tnr", "ppv", "npv"])
        print(f"{name}: Wilks' lambda = {wilks:.3f}, p = {p:.1e}")

# %% [markdown]
# So they differ, but which ones? **Tukey's test** compares each pair of means on one metric, and
# raises the p-values to allow for there being several pairs.
#
# ```python
# from statsmodels.stats.multicomp import pairwise_tukeyhsd
#
# test = pairwise_tukeyhsd(animals["height"], animals["species"])
# print(test)
# ```
#
# `test.groupsunique` holds the sorted names, and `test.pvalues` follows the printed rows: first
# with second, first with third, and so on. `itertools.combinations` makes pairs in that order.
# **(3 points)**

# %%
# question: tukey

# %%
with when_ready():
    pvalues = {(name, m): tukey(bench[name], m) for name in bench for m in ["auc", "acc"]}
    display(pd.DataFrame(pvalues).round(4))

# %% [markdown]
# A pair differs if its p-value is below 0.05. The paper says that on Cleveland, KNN and LDA tie on
# both of these metrics, and the perceptron differs from both. On Wisconsin it has the perceptron
# tying with KNN on both, and with LDA on AUC. Which of these claims hold on your bench?
#
# One last experiment. The number 100 was the authors' choice. What if they had stopped sooner?

# %%
with when_ready():
    counts = [1, 2, 5, 10, 20, 50, 100]
    by_model = bench["wisconsin"].groupby("model")
    plots.show_pvalues(counts, [tukey(by_model.head(5 * n), "acc")["knn", "lda"] for n in counts])

# %% [markdown]
# **Written question (3 points).** The patients are the same at both ends of this plot, yet the
# verdict changes. Why? Which assumption of the test do repeated folds break? Say how large the gap
# between KNN and LDA is in *patients*, and what you would want before you called one better.

# %%
# question: significance

# %% [markdown]
# ## 8. Strengths and limits
#
# | Tool | Strength | Limit |
# |---|---|---|
# | Repeated folds | Every sample is tested, and the deal averages out | No new patients |
# | Eight metrics | Show *which* errors a model makes | Easy to mislabel; two are redundant |
# | MANOVA | One test for all the metrics | Does not say who differs, or by how much |
# | Tukey's test | Names the pairs, and allows for their number | Assumes independent rows |
# | Replication | Finds slips that reading cannot | Needs details that papers leave out |
#
# ## Sources
#
# D. Lopez-Bernal, D. Balderas, P. Ponce and A. Molina (2021), *Education 4.0: Teaching the Basics
# of KNN, LDA and Simple Perceptron Algorithms for Binary Classification Problems*, Future Internet
# 13(8), 193. The data is from the UCI Machine Learning Repository; see `data/CREDITS.md`.
