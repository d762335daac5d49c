"""Runs notebooks, for classmark's own assignments and for otter's bundles alike.

In the grader: `plan` and `steps` say what to run, `run` takes it through a sandboxed kernel,
`remote` talks to that kernel, and `budget` limits its time. `orders` is what the two sides say.

In the sandbox: the modules named `*kernel`, and what they import. These may run under another
Python, so they need only the standard library, numpy, IPython, otter, `kit` and `sandbox.channel`.
"""
