"""The real notebooks in the outside data."""

from tests.cases.groups import outside_data


def real_notebooks(*versions):
    """The text of each, by file name."""
    folder = outside_data("notebooks")
    paths = [path for version in versions for path in sorted(folder.glob(f"{version}/*.ipynb"))]
    return {path.name: path.read_bytes().decode() for path in paths}


def invalid_path(notebook):
    """Where a version 3 notebook has a prompt number that is no number, if it has one."""
    for index, cell in enumerate(notebook["worksheets"][0]["cells"]):
        if cell.get("prompt_number") == "*":
            return f"/worksheets/0/cells/{index}/prompt_number"
    return None
