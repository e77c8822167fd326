import os
import runpy
import sys
import unittest


def replace(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def run_tests(path: str) -> None:
    """Runs a file's unittest cases and plain test functions, or else the file itself."""
    sys.dont_write_bytecode = True
    folder = os.path.dirname(os.path.abspath(path))
    sys.path[:0] = [folder, os.path.dirname(folder), os.getcwd()]
    suite = unittest.TestSuite()
    for name, value in runpy.run_path(path).items():
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            suite.addTests(unittest.defaultTestLoader.loadTestsFromTestCase(value))
        elif name.startswith("test") and callable(value):
            suite.addTest(unittest.FunctionTestCase(value))
    if not suite.countTestCases():
        runpy.run_path(path, run_name="__main__")
    result = unittest.TestResult()
    suite.run(result)
    for _, report in (result.errors + result.failures)[:2]:
        print(*(line for line in report.splitlines()[2:] if line.strip(" ^~")), sep="\n")
    if not result.wasSuccessful():
        sys.exit(1)
    print(f"Tests passed: {result.testsRun}.")
