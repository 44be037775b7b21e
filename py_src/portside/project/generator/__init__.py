"""Valid documents from a schema, for `check`, `bump`, `fuzz`, `bundle` and the pytest plugin.

It is our own because it must be quick enough for every `check`, and must be able to aim at one
path. The schema's validator has the last word on each document.
"""

from .documents import Generator
from .drawing import REPEATED, SOME_VALUE, Style

__all__ = ["REPEATED", "SOME_VALUE", "Generator", "Style"]
