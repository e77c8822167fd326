"""The reported jobs. There are none until new ones are written."""

from task import Task


def tasks() -> list[Task]:
    return []
