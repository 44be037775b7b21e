from portside import Document, Report, porter


@porter(quality="potentially-lossy")
def port(doc: Document, report: Report) -> Document:
    """The three case names become required.

    A missing one is taken from another ensemble of the same case. If none has it, the fallback is
    an empty name.
    """
    slots = [
        (f"/ensembles/{kind}/{index}/{name}", ensemble, name, ensemble[ident].partition("::")[0])
        for kind, ident, name in (
            ("regular", "ident", "caseName"),
            ("delta", "referenceIdent", "referenceCaseName"),
            ("delta", "comparisonIdent", "comparisonCaseName"),
        )
        for index, ensemble in enumerate(doc["ensembles"][kind])
    ]
    known = {case: ensemble[name] for _, ensemble, name, case in slots if ensemble.get(name)}
    for path, ensemble, name, case in slots:
        if name not in ensemble:
            ensemble[name] = known.get(case, "")
            if case not in known:
                report.warning("case-name-defaulted", path=path, details={"case": case})
    return doc
