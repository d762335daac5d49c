"""Grades with an autograder.zip that otter made, by otter's rules.

`guest`, `shell`, `escapes`, `loading` and `preloading` run in the sandbox, possibly under another
Python, so they import only the standard library, numpy, IPython, otter, and our kit and sandbox.
"""
