"""What runs inside a room: a notebook's cells, one by one, with a line of JSON about each.

It imports nothing of ours, and is the same under CPython and Pyodide.
"""

import ast
import base64
import builtins
import codeop
import io
import json
import linecache
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from types import ModuleType
from typing import Any

_CHARACTERS, _PICTURES, _ERRORS = 20_000, 6, 5  # that are kept of one cell


class CellTimeoutError(BaseException):
    """Not an Exception, or a student's `except Exception` would carry on."""


class Namespaces:
    """The student's globals, and ours, so that a name of theirs cannot spoil a test.

    Our cells look for a name among their own, then the built-in ones, and only then the student's.
    To our cells `globals()` is the student's, which is how `own` swaps their functions.
    """

    def __init__(self, theirs: dict[str, Any], called: set[str]) -> None:
        self.theirs = theirs

        class Fallback(dict[str, Any]):
            def __missing__(self, name: str) -> Any:
                return theirs[name]

        fallback = Fallback(vars(builtins), globals=lambda: theirs)
        self.ours: dict[str, Any] = {"__name__": "__main__", "__builtins__": fallback}
        self._shared = dict(self.ours)
        self._called, self._tools = called, dict(vars(builtins))

    def reconcile(self, answer: str) -> None:
        """Share what our cell has defined, and take back a function that theirs has overwritten.

        After `list = [1, 2]` or `energy = energy(W, b, s)`, calls to those names must still work.
        """
        for name, value in self.ours.items():
            if name not in self._shared or self._shared[name] is not value:
                self.theirs[name] = self._shared[name] = value
        self.ours.pop(answer, None)
        for name, value in self.theirs.items():
            tool = self._tools.get(name)
            if callable(value) or isinstance(value, ModuleType):
                self._tools[name] = value
            elif isinstance(tool, ModuleType) or (callable(tool) and name in self._called):
                self.theirs[name] = tool


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, _CHARACTERS - self.tell())])
        return len(text)


def run(job: dict[str, Any], send: Callable[[str], None], alarm: Callable[[float], None]) -> None:
    """Run the cells of `job`. `alarm` asks for a SIGINT after some seconds or, with 0, never."""

    def interrupted(*_: object) -> None:
        raise CellTimeoutError

    signal.signal(signal.SIGINT, interrupted)
    warnings.filterwarnings("ignore", ".* is non-interactive")
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(builtins).update(display=print, get_ipython=lambda: _shell(main))
    names, compiler = Namespaces(vars(main), _called(job["cells"])), codeop.Compile()
    for cell in job["cells"]:
        send(json.dumps({"began": cell["index"]}))
        printed, errors, pictures = _Printed(), list[dict[str, str]](), []
        with redirect_stdout(printed), redirect_stderr(printed):
            alarm(job["timeout"])
            try:
                _execute(cell, names.ours if cell["ours"] else names.theirs, compiler, errors)
                pictures = _pictures()
            except BaseException as error:
                errors.append(_described(error))
            alarm(0)
        names.reconcile(cell["answer"])
        said = {"text": printed.getvalue(), "pictures": pictures, "errors": errors[-_ERRORS:]}
        send(json.dumps({"full": not _has_room(job["memory"] // 4), **said}))


def _execute(
    cell: dict[str, Any], names: dict[str, Any], compiler: Any, errors: list[dict[str, str]]
) -> None:
    """A cell of ours ends at its first error. A student's goes on to its next statement."""
    code, label = cell["code"], f"<cell {cell['index']}>"
    linecache.cache[label] = (len(code), None, code.splitlines(True), label)
    statements = ast.parse(code, label).body
    for statement in statements:
        try:
            if statement is statements[-1] and isinstance(statement, ast.Expr):
                value = eval(compiler(ast.Expression(statement.value), label, "eval"), names)
                if value is not None:
                    print(repr(value))
            else:
                exec(compiler(ast.Module([statement], []), label, "exec"), names)
        except Exception as error:
            errors.append(_described(error))
            if cell["ours"] or isinstance(error, MemoryError):
                return


def _called(cells: list[dict[str, Any]]) -> set[str]:
    """Return the names of the answers, and of the functions that the student's code calls."""
    found = {cell["answer"] for cell in cells}
    for cell in (cell for cell in cells if not cell["ours"]):
        with suppress(SyntaxError, ValueError, RecursionError):
            calls = (n.func for n in ast.walk(ast.parse(cell["code"])) if isinstance(n, ast.Call))
            found.update(call.id for call in calls if isinstance(call, ast.Name))
    return found


@cache
def _shell(main: ModuleType) -> Any:
    """IPython is slow to start, so it waits until a cell has a `%` command."""
    shell = __import__("IPython").InteractiveShell.instance(user_module=main)
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")
    return shell


def _pictures() -> list[str]:
    found = []
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums()[:_PICTURES]:
            with suppress(Exception):  # a figure that cannot be drawn fails no test
                pyplot.figure(number).savefig(png := io.BytesIO(), format="png", dpi=80)
                found.append(base64.b64encode(png.getvalue()).decode())
        pyplot.close("all")
    return found


def _described(error: BaseException) -> dict[str, str]:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"line {f.lineno}, in {f.name}: {f.line}" for f in frames if "<cell" in f.filename]
    said = "".join(traceback.format_exception_only(error))[:2000]
    return {"kind": type(error).__name__, "said": said, "where": "\n".join(lines[-8:])}


def _has_room(size: int) -> bool:
    """Ask for memory without touching it."""
    try:
        __import__("numpy").empty(min(size, 2**30), "u1")
    except MemoryError:
        return False
    return True


def _natively() -> None:
    import _thread
    import os
    import threading

    job, channel = json.load(sys.stdin), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (job["memory"],) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (job["scratch"],) * 2)
    timers: list[threading.Timer] = []

    def alarm(seconds: float) -> None:
        while timers:
            timers.pop().cancel()
        if seconds:
            timers.append(threading.Timer(seconds, _thread.interrupt_main))
            timers[0].start()

    run(job, lambda line: print(line, file=channel), alarm)


if __name__ == "__main__":
    _natively()
