from portside import Document, Report, porter


@porter(quality="potentially-lossy")
def port(doc: Document, report: Report) -> Document:
    """Any CSS colour was allowed. Now there are three."""
    for index, note in enumerate(doc["state"]["notes"]):
        if note["colour"] not in ("yellow", "green", "blue"):
            note["colour"] = "yellow"
            report.warning("colour-replaced", path=f"/state/notes/{index}/colour")
    return doc
