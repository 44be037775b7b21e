from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """`verticalScale` is required. Earlier views could not be stretched."""
    doc["verticalScale"] = 1
    return doc
