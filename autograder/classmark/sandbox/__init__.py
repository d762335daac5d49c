"""Isolated processes for code that nobody vouches for. This package knows nothing of notebooks.

`client` and `process` are the grader's side. The other modules run in the fork server, possibly
under another Python, so they import only the standard library.
"""

# Work is spread over processes, and threads would make forking them unsafe.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
