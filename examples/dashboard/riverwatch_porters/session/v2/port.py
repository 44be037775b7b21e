from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """The two lists of ensembles become one, in which each entry says its kind."""
    doc["ensembles"] = [
        {"kind": kind, **ensemble}
        for kind in ("regular", "delta")
        for ensemble in doc["ensembles"][kind]
    ]
    return doc
