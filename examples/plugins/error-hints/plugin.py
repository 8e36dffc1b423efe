"""Tells the model how to avoid the kind of error that it just made."""

import re

from testwright_plugin import Attempt, Turn, text

KIND = "error-hints/hint"

BY_MESSAGE = {
    r"(\S+) is not a function": "`{0}` does not exist. Call only the function that is named above.",
    r"(\S+) is not a constructor": "Call `{0}` without `new`.",
    r"without 'new'": "It is a class, so make it with `new`.",
    r"ENOENT": "Write each file that a test reads first, in a folder from `fs.mkdtempSync`.",
    r"Missing expected (exception|rejection)": "It accepts that input. Check its result instead.",
}

BY_OUTCOME = {
    "timeout": "Use small inputs, and `await` the result in place of a `done` callback.",
    "trivial": "Pass the function's result to `assert`, outside any `try`.",
    "flaky": "Its result varies. Check its type or range, not its value.",
    "denied": "Use no network, and no file outside a temporary folder.",
    "hazard": "Work in a folder from `fs.mkdtempSync`, and close whatever you open.",
    "syntax": "Write two short tests and nothing else.",
    "assertion": "Work out each expected value step by step from the source, with simple inputs.",
}


def hint(attempt: Attempt) -> str | None:
    for pattern, advice in BY_MESSAGE.items():
        if match := re.search(pattern, attempt.failure_message() or ""):
            return advice.format(*match.groups())
    return BY_OUTCOME.get(attempt.failure_kind() or attempt.verdict())


def refine(turn: Turn) -> None:
    prompt, attempt = turn.prompt(), turn.attempt()
    if attempt and not prompt.has(KIND) and (advice := hint(attempt)):
        turn.propose(prompt.without_retry().with_section(text(KIND, "Take care", advice)))
