"""Lists how many tests each function got."""

import json

from testwright_plugin import Run, setting


def collect(run: Run) -> None:
    functions = run.results()["functions"]
    lines = (f"{function['kept']} {json.dumps(function['path'])}\n" for function in functions)
    run.emit_text(setting("file"), "".join(lines))
