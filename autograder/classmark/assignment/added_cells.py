"""The cells that the build adds to every student's notebook."""

START = """\
# Run this cell first. It needs no changes.
import os
import sys

if "google.colab" in sys.modules and not os.path.isdir("coursekit"):
    import shutil
    import subprocess

    from google.colab import files

    print("Choose the student.zip that this notebook came in.")
    for upload in files.upload():
        shutil.unpack_archive(upload)
    needed = ["otter-grader>=7,<8", "pytest>=8.4,<10"{extra}]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *needed])

import otter
from coursekit.lesson import in_jupyter, this_notebook, when_ready

grader = otter.Notebook()"""

HAND_IN = """\
## Hand in

**Save the notebook**, then run the next cell and hand in the zip that it makes. Every question \
also has hidden checks, which try other inputs and the cases that its text describes."""

# Each export replaces the last, so the blank one from a first Run All is never handed in.
EXPORT = """\
if "google.colab" in sys.modules:
    print("Choose File > Download > Download .ipynb, and hand in that file.")
else:
    notebook_file = this_notebook("{name}.ipynb")
    grader.export(notebook_file, "{name}_hand_in.zip", pdf=False, force_save=in_jupyter())"""
