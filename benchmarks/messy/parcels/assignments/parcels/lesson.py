# %% [markdown]
# # Parcels
#
# A day at a made-up post office.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# %%
parcels = pd.read_csv("data/parcels.csv")
towns = ["Bern", "Cork", "Graz"]

# %%
parcels.rename(columns={"weight": "grams"}, inplace=True)

# %% [markdown]
# Keep the rows of `parcels` that have no gaps, and add up their weights.

# %%
# question: clean

# %%
# question: total_grams

# %% [markdown]
# Work out what a parcel costs to send, and then the price of each one in `clean`.

# %%
# question: postage

# %%
# question: prices

# %%
with when_ready():
    for count, price in enumerate(prices):
        print(count, price)

# %% [markdown]
# Put the lengths and weights in `sizes` on one scale.

# %%
sizes = parcels[["length", "grams"]].dropna().to_numpy(copy=True)

# %%
# question: column_means

# %%
# question: Scaler

# %%
# question: scaled

# %%
with when_ready():
    plt.plot(*np.transpose(scaled), "o")
    plt.show()

# %% [markdown]
# Each parcel gets 100 grams of wrapping. What becomes of the scaled weights?

# %%
# question: after_wrapping

# %% [markdown]
# Customs throw a die, and then open four of the ten parcels. Draw their row numbers from `rng`.

# %%
rng = np.random.default_rng(7)

# %%
print("The die shows", rng.integers(1, 7))

# %%
# question: inspected

# %% [markdown]
# Last, show how the van fills up.

# %%
# question: draw_running_total

# %%
with when_ready():
    draw_running_total(sizes[:, 1])
    plt.show()
