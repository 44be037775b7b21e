from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """The members of `orientation` are in lower case."""
    doc["orientation"] = doc["orientation"].lower()
    return doc
