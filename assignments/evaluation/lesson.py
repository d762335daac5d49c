# %% [markdown]
# # Evaluating a classifier
#
# Here is a test for a disease that one person in a hundred has: tell everybody that they are
# healthy. It is 99% accurate, and useless. A single number can hide what matters, and a single
# experiment can be lucky. In this notebook you build the tools that guard against both, and use
# them to ask which of two classifiers is better at finding heart disease.
#
# **How to work.** Go from the top down. Where a cell says `raise NotImplementedError`, write your
# code there, run the cell, and run the check below it. The docstring is the contract: hidden checks
# try every case that it mentions. Loops are fine. In your answers use numpy and plain Python, and
# not scikit-learn or `scipy.stats`. No function may change the arrays it is given.

# %%
import numpy as np
import pandas as pd
import plots
import provided

# %% [markdown]
# ## 1. Four outcomes
#
# The Cleveland data has 13 findings for each of 297 patients; label 1 means heart disease. The
# classifiers are ready-made: `provided.risk` trains one and gives each new patient a **score** from
# 0 to 1. A patient whose score reaches a **threshold** is called ill. We train on half of the
# patients and judge on the other half, since any method can do well on answers that it has seen.

# %%
patients = pd.read_csv("data/cleveland.csv")
X, y = patients.iloc[:, :-1].to_numpy(), patients["disease"].to_numpy()
seen, unseen = np.array_split(np.random.default_rng(0).permutation(len(y)), 2)

# %%
risks = provided.risk("LDA", X[seen], y[seen], X[unseen])

# %% [markdown]
# Call the class that we are looking for **positive**. Each prediction then falls into one cell of
# the **confusion matrix**. In each name, the second word is what was *predicted*, and the first
# says whether that was right.
#
# | | Predicted positive | Predicted negative |
# |---|---|---|
# | **Really positive** | true positive (TP) | false negative (FN): a miss |
# | **Really negative** | false positive (FP): a false alarm | true negative (TN) |
#
# ### A worked example
#
# Ten patients, with a threshold of 0.5:
#
# | Patient | A | B | C | D | E | F | G | H | I | J |
# |---|---|---|---|---|---|---|---|---|---|---|
# | Truth | 1 | 1 | 0 | 1 | 0 | 0 | 1 | 0 | 0 | 0 |
# | Score | 0.9 | 0.8 | 0.7 | 0.6 | 0.6 | 0.4 | 0.3 | 0.2 | 0.1 | 0.1 |
# | Prediction | 1 | 1 | 1 | 1 | 1 | 0 | 0 | 0 | 0 | 0 |
# | Outcome | TP | TP | FP | TP | FP | TN | FN | TN | TN | TN |
#
# So TP = 3, FP = 2, FN = 1 and TN = 4. With more than two classes, one is positive and *all* the
# others are negative. **(3 points)**

# %%
# question: confusion_counts

# %%
with when_ready():
    guesses = {"LDA": (risks >= 0.5).astype(int), "Everybody is healthy": np.zeros_like(y[unseen])}
    plots.show_confusion({name: confusion_counts(y[unseen], g) for name, g in guesses.items()})

# %% [markdown]
# ## 2. Nine fractions
#
# Each metric answers a different question, and the denominator tells you who is asking. The four
# *rates* divide by a row of the matrix: they start from the truth. The two *predictive values*
# divide by a column: they start from the test result, as a patient must.
#
# | Key | Name | Fraction | Example |
# |---|---|---|---|
# | `acc` | Accuracy | (TP + TN) / all | 7/10 |
# | `error` | Error rate | (FP + FN) / all | 3/10 |
# | `tpr` | True positive rate (sensitivity, recall): the ill who are found | TP / (TP + FN) | 3/4 |
# | `fnr` | False negative rate: the ill who are missed | FN / (TP + FN) | 1/4 |
# | `fpr` | False positive rate: the healthy who are alarmed | FP / (FP + TN) | 2/6 |
# | `tnr` | True negative rate (specificity): the healthy who are cleared | TN / (FP + TN) | 4/6 |
# | `ppv` | Positive predictive value (precision): alarms that are true | TP / (TP + FP) | 3/5 |
# | `npv` | Negative predictive value: all-clears that are true | TN / (TN + FN) | 4/5 |
# | `f1` | F1 score: high only if both TPR and PPV are | 2 TP / (2 TP + FP + FN) | 6/9 |
#
# If no alarm is ever raised, the share of true alarms is 0 / 0. The honest value for that is
# `np.nan`, "not a number". A small helper that divides safely will save you typing. **(4 points)**

# %%
# question: binary_metrics

# %%
with when_ready():
    table = {name: binary_metrics(*confusion_counts(y[unseen], g)) for name, g in guesses.items()}
    print(pd.DataFrame(table).round(3))

# %% [markdown]
# Swap FP and FN by accident, and accuracy stays the same while TPR and PPV trade places. It happens
# in print too. For LDA on the Wisconsin tumours, Lopez-Bernal and colleagues (2021) list a TPR of
# 0.99 and a PPV of 0.89. Run it, and you get nearly those numbers the other way round: the method
# misses about one cancer in nine, and not one in a hundred.

# %%
tumours = pd.read_csv("data/wisconsin.csv")
X_tumours, y_tumours = tumours.iloc[:, :-1].to_numpy(), tumours["malignant"].to_numpy()

# %%
with when_ready():
    called = np.zeros_like(y_tumours)
    for part in range(5):
        out = np.arange(len(y_tumours)) % 5 == part
        called[out] = provided.risk("LDA", X_tumours[~out], y_tumours[~out], X_tumours[out]) >= 0.5
    metrics = binary_metrics(*confusion_counts(y_tumours, called))
    print(f"TPR {metrics['tpr']:.2f}, PPV {metrics['ppv']:.2f}")

# %% [markdown]
# ## 3. Every threshold at once
#
# Nothing forces the threshold to be 0.5. Lower it, and we find more of the ill and alarm more of
# the healthy. The **ROC curve** plots TPR against FPR for every threshold, from "call nobody ill"
# at (0, 0) to "call everybody ill" at (1, 1). Match each dashed line with its dot.

# %%
with when_ready():
    plots.show_thresholds(confusion_counts, y[unseen], risks, [0.1, 0.5, 0.9])

# %% [markdown]
# The shaded **area under the curve** (AUC) judges the scores without choosing a threshold. To see
# how to compute it, lower the threshold past one patient at a time. An ill patient moves the curve
# up. A healthy one moves it right, and adds a strip whose height is the share of the ill who scored
# higher. So the area is the chance that a random positive outscores a random negative:
#
# $$\text{AUC} = \frac{\text{pairs that the positive wins} + \tfrac12\,\text{tied pairs}}
# {\text{positives} \times \text{negatives}}.$$
#
# A tie moves the curve diagonally, hence the half. The example has $4 \times 6 = 24$ pairs. A and B
# win all 6 of theirs, D wins 4 and ties with E, and G wins 3. That makes $19.5 / 24 = 0.8125$.
# **(4 points)**

# %%
# question: roc_auc

# %% [markdown]
# Only the order of the scores counts, so any number can serve as one, even the patient's age.

# %%
with when_ready():
    scorers = {
        "LDA": risks,
        "age": patients["age"].to_numpy()[unseen],
        "top heart rate": patients["thalach"].to_numpy()[unseen],
    }
    plots.show_roc(confusion_counts, roc_auc, y[unseen], scorers)

# %% [markdown]
# An area below 0.5 is informative too, but backwards: the ill reach a *lower* top heart rate.
#
# **Written question (2 points).** A test with TPR 0.9 and FPR 0.1 is used to screen 10,000 people,
# of whom 1% are ill. Work out its PPV, and explain why so good a test has that value. The doctors
# want to miss fewer of the ill. Which way should the threshold move, and what happens to the TPR,
# the FPR and the AUC?

# %%
# question: screening

# %% [markdown]
# ## 4. Keep the test set unseen
#
# Many methods need features of similar size, so we **standardize** each column:
#
# $$z = \frac{x - \mu}{\sigma}, \qquad \mu = \frac1n \sum_i x_i, \qquad
# \sigma = \sqrt{\frac1n \sum_i (x_i - \mu)^2}.$$
#
# $\mu$ and $\sigma$ are *learned*, so they must come from the training rows alone. Letting test
# rows shape any step is called **leakage**. Here its effect would be small; when choosing features
# it can make noise look like a discovery. Nor may the test set use a mean of its own: a patient's
# result would then depend on who else was in the waiting room.
#
# The training column (1, 5) has $\mu = 3$ and $\sigma = 2$. It becomes (−1, 1), and a test value of
# 9 becomes 3. A constant column has $\sigma = 0$, and we divide it by 1. **(3 points)**

# %%
# question: standardize

# %% [markdown]
# ## 5. Test on everybody, and then again
#
# A single split tests only some of the patients, who may be easy or hard ones. In **k-fold
# cross-validation** we shuffle the rows, cut them into $k$ folds, and test on each fold after
# training on the others. Then we **repeat** it all with a new shuffle.
#
# Eight rows might shuffle to 5 2 7 0 3 6 1 4. With $k = 3$ the folds are (5, 2, 7), (0, 3, 6) and
# (1, 4), and the first pair has `train` = (0, 3, 6, 1, 4) and `test` = (5, 2, 7).
#
# `rng` is a numpy random generator. The caller makes it from a seed, so that the experiment can be
# rerun; look up `rng.permutation` and `np.array_split`. Your folds need not equal anybody else's.
# **(4 points)**

# %%
# question: repeated_kfold

# %% [markdown]
# Within each repeat, every column should have exactly one orange cell.

# %%
with when_ready():
    plots.show_folds(repeated_kfold(18, 4, 2, np.random.default_rng(0)), 18, 4)

# %% [markdown]
# ## 6. The whole experiment
#
# Now all five of your functions work together, to compare LDA with k-nearest neighbours (KNN) over
# 20 repeats of 5 folds. With 100 repeats, the paper reports accuracies of 0.8349 and 0.8342, and
# areas of 0.9023 and 0.9025. Note that we standardize *inside* the loop.

# %%
with when_ready():
    records = []
    for train, test in repeated_kfold(len(y), 5, 20, np.random.default_rng(0)):
        Z_train, Z_test = standardize(X[train], X[test])
        for method in ["LDA", "KNN"]:
            scores = provided.risk(method, Z_train, y[train], Z_test)
            metrics = binary_metrics(*confusion_counts(y[test], (scores >= 0.5).astype(int)))
            records.append({"method": method, "auc": roc_auc(y[test], scores), **metrics})
    results = pd.DataFrame(records).groupby("method", sort=False)
    print(results[["acc", "auc", "tpr", "fpr"]].agg(["mean", "std"]).round(4))
    plots.show_luck({method: rows["acc"].to_numpy() for method, rows in results}, 5)

# %% [markdown]
# **Written question (2 points).** A classmate tries one 80/20 split, finds KNN three points ahead,
# and declares it the better method. Use the plot and the table to say whether that follows. Another
# says that with 1,000 repeats we would know exactly how each does on future patients. Which luck
# does repeating remove, and which does it leave?

# %%
# question: who_wins

# %% [markdown]
# ## 7. Strengths and limits
#
# | | Strength | Limit |
# |---|---|---|
# | Accuracy | One number that anybody understands | Hides a rare class, and the kind of error |
# | TPR and FPR | Do not depend on how common the disease is | Do not say what an alarm means |
# | PPV and NPV | Answer the patient's question | Change with how common the disease is |
# | F1 | Suits a search for something rare | Ignores true negatives |
# | AUC | Needs no threshold | Counts thresholds that nobody would use |
# | One split | Quick | Noisy, unless there is a lot of data |
# | Repeated k-fold | Tests every row, and averages luck | Slow; the folds are not independent |
#
# ## Sources
#
# D. Lopez-Bernal, D. Balderas, P. Ponce and A. Molina (2021), *Education 4.0: Teaching the Basics
# of KNN, LDA and Simple Perceptron Algorithms for Binary Classification Problems*, Future Internet
# 13(8), 193. The data is from the UCI Machine Learning Repository; see `data/CREDITS.md`.
