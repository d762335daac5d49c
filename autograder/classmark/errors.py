"""The two kinds of trouble that are told in plain words, without a traceback."""


class UserError(Exception):
    """The command cannot go on. The message names the cause and the way to fix it."""


class Refused(Exception):
    """One submission cannot be graded. The message, a short phrase, becomes its status."""
