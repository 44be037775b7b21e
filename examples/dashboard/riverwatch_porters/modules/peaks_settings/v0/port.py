from portside import Document, Report, porter


@porter(quality="potentially-lossy")
def port(doc: Document, report: Report) -> Document:
    """`showLabels` is removed. The fallback for hidden labels is to show them."""
    if not doc.pop("showLabels"):
        report.warning("labels-always-shown", component="Peaks")
    return doc
