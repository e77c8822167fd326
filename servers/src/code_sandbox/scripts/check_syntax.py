"""Compiles standard input, which is named by the argument, and prints any syntax error."""

import sys

try:
    compile(sys.stdin.buffer.read().decode(), sys.argv[1], "exec")
except SyntaxError as error:
    print(f"{sys.argv[1]}:{error.lineno}:{error.offset}: {type(error).__name__}: {error.msg}")
    sys.exit(1)
