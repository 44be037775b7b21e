from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """The shared plot options gain `showGrid`. Earlier plots always had a grid."""
    doc["plot"]["showGrid"] = True
    return doc
