"""The plugin that otter_config.json names in a bundle built by classmark 0.1."""

from classmark.jobs import otter_plugin


class Classmark(otter_plugin.OtterPlugin):
    grading_module = "classmark.workflow.gradescope"
