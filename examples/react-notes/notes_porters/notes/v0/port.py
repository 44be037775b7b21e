from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """A note was a bare string. It gets an id."""
    state = doc["state"]
    state["notes"] = [{"id": id, "text": text} for id, text in enumerate(state["notes"], 1)]
    return doc
