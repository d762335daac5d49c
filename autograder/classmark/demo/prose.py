"""Synthetic written answers, cut from a question's model answer and rubric."""

import random
import re
from typing import Literal

from classmark.assignment.config import Question

Effort = Literal["full", "partial", "vague", "blank"]
LABEL = "(Synthetic answer.)"

_EFFORTS: dict[Effort, int] = {"full": 45, "partial": 35, "vague": 14, "blank": 6}
_OPENINGS = ("", "", "Here is how I see it.", "I tried it first.", "In short:", "From my results:")
_CLOSINGS = ("", "", "", "That is my best guess.", "My output agrees.", "I may have missed a case.")
_VAGUE = (
    "It depends on the data.",
    "The numbers change when the settings change.",
    "I think this is just how the method works.",
    "One of them is better because it scores higher.",
    "More data would probably help.",
    "I ran out of time to look into this.",
)


def written_answer(question: Question, rng: random.Random) -> tuple[Effort, str]:
    (effort,) = rng.choices(list(_EFFORTS), list(_EFFORTS.values()))
    if effort == "blank":
        return effort, ""
    points = [item.text.rstrip(".") + "." for item in question.rubric if item.points > 0]
    model = " ".join(question.answer.split())
    sentences = re.split(r"(?<=[.?!]) (?=[A-Z])", model) if model else points
    if effort == "vague" or not sentences:
        effort, sentences = "vague", rng.sample(_VAGUE, rng.randint(1, 2))
    elif effort == "partial" and len(sentences) > 1:
        kept = rng.sample(range(len(sentences)), rng.randint(1, len(sentences) // 2))
        sentences = [sentences[number] for number in sorted(kept)]
    else:
        effort = "full"
    parts = [LABEL, rng.choice(_OPENINGS), *sentences, rng.choice(_CLOSINGS)]
    return effort, " ".join(filter(None, parts))
