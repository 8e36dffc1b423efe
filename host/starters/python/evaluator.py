"""Scores the share of written files that are short."""

from testwright_plugin import Step, setting


def evaluate(step: Step) -> float:
    files = step.document()["files"]
    long = 0
    for file in files:
        lines = (file["after"] or "").count("\n")
        if lines > setting("lines"):
            step.annotate(f"{file['path']} has {lines} lines")
            long += 1
    return 1 - long / max(len(files), 1)
