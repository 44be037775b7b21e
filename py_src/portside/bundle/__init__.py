"""Package a project's porters, Pyodide and the client as one folder for the browser."""

from .build import Summary, bundle
from .errors import BundleError

__all__ = ["BundleError", "Summary", "bundle"]
