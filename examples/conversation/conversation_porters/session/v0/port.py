from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """Each step gains a context of its own, which starts empty."""
    doc["flow"]["context"] = {}
    return doc
