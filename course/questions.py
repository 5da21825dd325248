"""What cannot be known for certain is asked once. The answers are in the log, like all else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .log import Run
from .people import words

_SHOWN = 6


@dataclass(frozen=True)
class Question:
    """`choices` maps what the instructor reads to what is remembered, which is never None."""

    text: str
    choices: dict[str, Any]


class Questions:
    def __init__(self, runs: Iterable[Run]) -> None:
        self.answers = {name: answer for run in runs for name, answer in run.answers.items()}
        self.open: dict[str, Question] = {}

    def ask(self, name: str, text: str, choices: dict[str, Any]) -> Any:
        """Return the answer that was given under this `name`, or None if there is none yet."""
        if name not in self.answers:
            self.open.setdefault(name, Question(text, choices))
        return self.answers.get(name)


def put_to_instructor(question: Question) -> Any:
    """Ask in the terminal. Return None if the question is left for later."""
    labels = list(question.choices)
    shown = labels[:_SHOWN]
    while True:
        print(f"\n{question.text}", *(f"  {k}. {x}" for k, x in enumerate(shown, 1)), sep="\n")
        other = ", or part of another name" * (len(labels) > len(shown))
        try:
            reply = input(f"Type a number{other}, or nothing to leave this for later: ").strip()
        except EOFError:
            return None
        if not reply:
            return None
        if reply.isdecimal() and 1 <= int(reply) <= len(shown):
            return question.choices[shown[int(reply) - 1]]
        fits = [x for x in labels if all(word in " ".join(words(x)) for word in words(reply))]
        shown = fits or labels[:_SHOWN]
