from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """`colorBy` is renamed `groupBy`."""
    doc["groupBy"] = doc.pop("colorBy")
    return doc
