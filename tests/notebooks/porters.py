"""Porters for Jupyter notebooks. `project.py` copies this file into a porter package."""

import json

from portside import porter

_MEDIA_TYPES = {
    "html": "text/html",
    "javascript": "application/javascript",
    "jpeg": "image/jpeg",
    "json": "application/json",
    "latex": "text/latex",
    "pdf": "application/pdf",
    "png": "image/png",
    "svg": "image/svg+xml",
    "text": "text/plain",
}


@porter(quality="potentially-lossy")
def flatten_worksheets(notebook, report):
    """3.0 to 4.0: one list of cells, headings as Markdown, and outputs by media type."""
    # The schema lets a worksheet be anything, but only an object has cells.
    worksheets = [sheet for sheet in notebook.pop("worksheets") if isinstance(sheet, dict)]
    if len(worksheets) > 1:
        report.warning("worksheets-merged", path="/cells", details={"count": len(worksheets)})
    notebook["cells"] = [_cell(cell) for sheet in worksheets for cell in sheet["cells"]]
    for holder, names in (
        (notebook, ("orig_nbformat", "orig_nbformat_minor")),
        (notebook["metadata"], ("name", "signature")),
    ):
        for name in names:
            holder.pop(name, None)
    return notebook


@porter(quality="lossless")
def unchanged(notebook, report):
    """4.1 to 4.4 only added optional fields."""
    return notebook


@porter(quality="lossless")
def number_cells(notebook, report):
    """4.4 to 4.5: each cell has an id, which is the same wherever the porter runs."""
    for index, cell in enumerate(notebook["cells"]):
        cell["id"] = f"cell-{index}"
    return notebook


def _cell(old):
    kind, metadata = old["cell_type"], old.get("metadata", {})
    if kind == "code":
        if "collapsed" in old:
            metadata["collapsed"] = old["collapsed"]
        return {
            "cell_type": "code",
            "execution_count": old.get("prompt_number"),
            "metadata": metadata,
            "source": _joined(old["input"]),
            "outputs": [_output(output) for output in old["outputs"]],
        }
    source = _joined(old["source"])
    if kind == "heading":
        source = f"{'#' * int(old['level'])} {' '.join(source.splitlines())}"
    kind = "raw" if kind == "raw" else "markdown"
    return {"cell_type": kind, "metadata": metadata, "source": source}


def _output(old):
    kind = old.pop("output_type")
    if kind == "pyerr":
        return {"output_type": "error", **old}
    if kind == "stream":
        return {"output_type": kind, "name": old["stream"], "text": _joined(old["text"])}
    new = {"output_type": kind, "metadata": _by_media_type(old.pop("metadata", {}))}
    if kind == "pyout":
        new.update(output_type="execute_result", execution_count=old.pop("prompt_number"))
    data = _by_media_type({name: _joined(content) for name, content in old.items()})
    if "application/json" in data:
        data["application/json"] = json.loads(data["application/json"])
    return {**new, "data": data}


def _by_media_type(values):
    return {_MEDIA_TYPES.get(name, name): value for name, value in values.items()}


def _joined(text):
    if isinstance(text, str):
        return text
    # The earliest writers left the line ends out.
    has_line_ends = bool(text) and text[0].endswith(("\n", "\r"))
    return ("" if has_line_ends else "\n").join(text)
