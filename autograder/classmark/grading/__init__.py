"""From a submission's files to its `Result`. `grader` is the way in; `native` scores classmark's
own assignments, and `otter` the bundles that otter made."""
