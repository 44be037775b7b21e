from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """A session says its units. All earlier ones were metric."""
    doc["units"] = "metric"
    return doc
