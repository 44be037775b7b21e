from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """Colour and order can be chosen. All notes were yellow, and the oldest came first."""
    for note in doc["state"]["notes"]:
        note["colour"] = "yellow"
    doc["state"]["newestFirst"] = False
    return doc
