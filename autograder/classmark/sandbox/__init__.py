"""The confined process in which student code runs.

`client` is the judge's side. The other modules run in the fork server or its children, possibly
under another Python, so they import only the standard library, numpy and `classmark.kit`.
"""

# Work is spread over processes, and threads would make forking them unsafe.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
