"""The real `otter run` and `classmark grade`, on one notebook that leans on otter's every rule."""

import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "otter_bundles.py"


def test_scores_equal_those_of_otter_run(generated, notebook, tmp_path):
    (tmp_path / "hw.ipynb").write_bytes(
        notebook(
            "import otter\ngrader = otter.Notebook('hw.ipynb')",
            "def square(x):\n    if x < 0:\n        print('negative')\n    return x * x",
            "grader.check('square')",
            "def square(x):\n    return x * x",
            "%%time\ndef mean(values):\n    return sum(values) / len(values)",
            ("mean = None", {"tags": ["otter_ignore"]}),
            ("mean = None", {"otter": {"ignore": True}}),
            ("mean = None", {"tags": ["skip-execution"]}),
            "import random\nimport numpy as np\nrandom.random(), np.random.rand()",
            (
                "draw = int(np.random.randint(100)), random.randrange(100)",
                {"otter": {"tests": ["draw"]}},
            ),
            "draw = None\ngrader.check_all()\ngrader.export()",
            "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])",
            "sys.version\nfigures = plt.get_fignums()",
            "x = 1\ninput()\ny = 2",
            "y = 2\nthis is not (python",
        )
    )
    done = subprocess.run(
        [sys.executable, BENCHMARK, generated, tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "hw.ipynb: otter 12.0, classmark 12.0" in done.stdout
    assert "5 question scores in 1 submissions compared; 0 differences." in done.stdout
