"""Grades with an autograder.zip that otter made, by otter's rules.

`guest`, `shell`, `escapes` and `loading` run in the sandbox, possibly under another Python, so they
import only the standard library, numpy, IPython, otter, `classmark.kit` and `classmark.sandbox`.
"""
