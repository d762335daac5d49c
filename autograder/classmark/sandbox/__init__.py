"""The confined process in which student code runs.

`client` is the judge's side. The other modules run in the fork server or its children, possibly
under another Python, so they import only the standard library, numpy and `classmark.kit`.
"""
