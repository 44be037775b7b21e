import re
from datetime import date

from portside import Document, Report, porter


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """A dashboard has a `forecastDate`, which people used to put in its name."""
    for dashboard in doc["dashboards"]:
        found = re.search(r"\d{4}-\d\d-\d\d", dashboard["name"])
        # This bug is left in for the demo's "Failing porter" sample: a mistyped date, such as
        # 2026-02-30, raises a ValueError where it should give None.
        dashboard["forecastDate"] = date.fromisoformat(found[0]).isoformat() if found else None
    return doc
