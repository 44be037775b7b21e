from portside import Document, Report, porter


@porter(quality="potentially-lossy")
def port(doc: Document, report: Report) -> Document:
    """Modules sit on a grid of six columns, where they could have any width.

    The fallback for a width between two columns is the nearest one, and at least two columns.
    """
    for d, dashboard in enumerate(doc["dashboards"]):
        for m, module in enumerate(dashboard["modules"]):
            exact = module.pop("relativeWidth") * 6
            module["columns"] = round(min(max(exact, 2), 6))
            if abs(module["columns"] - exact) > 0.05:
                path = f"/dashboards/{d}/modules/{m}/columns"
                report.warning("module-resized", component=module["name"], path=path)
    return doc
