"""Runs the code on standard input as `__main__` and, like a notebook, shows its last value.

Every import here delays every run, so most wait until they are needed.
"""

import _ast as ast
import os
import sys

NAME = "<code>"


def parse(source: str) -> ast.Module:
    if source.lstrip("\r\n")[:1] in (" ", "\t"):
        import textwrap

        source = textwrap.dedent(source)
    return compile(source, NAME, "exec", ast.PyCF_ONLY_AST)  # type: ignore[return-value]


def fit_multiprocessing() -> None:
    """Workers cannot import code that is in no file, and the jail has no Unix sockets."""
    import multiprocessing
    import multiprocessing.connection
    from multiprocessing import context

    if hasattr(os, "fork"):
        context._default_context._default_context = multiprocessing.get_context("fork")  # type: ignore[attr-defined]
    multiprocessing.connection.default_family = "AF_INET"  # type: ignore[attr-defined]


def run(source: str, scope: "dict[str, object]") -> None:
    tree = parse(source)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, NAME, "exec"), scope)  # noqa: S102 - running the code is the job

    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), NAME, "eval"), scope)
        if value is not None:
            # A NumPy number is 3, not np.int64(3).
            print(value if type(value).__module__ == "numpy" else repr(value))
    elif isinstance(last, ast.Assign) and isinstance(last.targets[0], ast.Name) and "print" not in source:
        name = last.targets[0].id
        print(f"{name} = {scope[name]}")


def report(error: Exception, source: str) -> None:
    """Prints the traceback with the code's own lines, and without this file's or libraries' frames."""
    import linecache
    import traceback

    linecache.cache[NAME] = (len(source), None, source.splitlines(True), NAME)
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != NAME:
        frames = frames.tb_next
    # Those of pandas alone come to thousands of tokens, and tell a model nothing.
    told = traceback.TracebackException(type(error), error, frames)
    told.stack[:] = [frame for frame in told.stack if "site-packages" not in frame.filename]
    is_from_a_library = len(told.stack) < len(list(traceback.walk_tb(frames)))
    sys.stderr.writelines(told.format(chain=not is_from_a_library))


def main() -> None:
    source = sys.stdin.read()
    if any(module in source for module in ("multiprocessing", "concurrent")):
        fit_multiprocessing()
    module = type(sys)("__main__")
    module.__file__ = os.path.abspath(NAME)
    sys.modules["levpro_run"], sys.modules["__main__"] = sys.modules["__main__"], module
    try:
        run(source, vars(module))
    except Exception as error:  # noqa: BLE001 - any error of the code is reported
        report(error, source)
        sys.exit(1)


main()
