"""The domains of documents.json. This file is also copied into a bundle, so it stands alone."""

from portside import Chain, Envelope, Field, PortingRefusedError, Range, Step, porter, unchanged


@porter(quality="lossless")
def keep(doc, report):
    return doc


@porter(quality="potentially-lossy")
def misbehave(doc, report):
    match doc["do"]:
        case "none":
            return None
        case "raise":
            raise KeyError("title")
        case "refuse":
            raise PortingRefusedError("no-faithful-result", {"count": 2})
        case "warn":
            report.warning("defaulted", path="/value", component="chart", details={"to": None})
        case "nest":
            for _ in range(128):
                doc["value"] = [doc.get("value")]
        case "loop":
            doc["value"] = doc
        case "rename":
            doc["id"] = "another"
        case "invalid":
            doc["title"] = 5
        case "move":
            doc["value"] = [doc.pop("old")]
        case "occupy":
            doc["version"] = "second edition"
        case "overstamp":
            doc["version"] = 7
        case name:
            doc["value"] = {"nan": float("nan"), "set": {1}, "key": {1: "a"}, "tuple": (1, 2)}[name]
    return doc


def _leave_trace(version):
    @porter(quality="lossless")
    def port(doc, report):
        return {**doc, "trace": [*doc["trace"], version]}

    return port


_SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}}


def _chain(id, stamp, porters, **options):
    steps = [Step(_SCHEMA, port) for port in porters]
    return Chain(id=id, stamp=stamp, schema=_SCHEMA, steps=steps, **options)


_PAIRS = [(3, 0), (4, 0), (4, 2)]
_STRINGS = ["v1.2", "v1.9", "v1.10"]
_RELEASES = [Range("2.0.0", below="3.0.0"), "3.1.0", Range("3.57.0", below="4.0.0")]
_SPANS = [Range((3, 0), below=(4, 0)), Range((4, 0), below=(6, 0))]
CHAINS = {
    chain.id: chain
    for chain in [
        _chain("field", Field("/version", missing=0), [keep] * 2),
        _chain("unstamped", Field("/version", missing=0), []),
        _chain("retired", Field("/version", missing=0), [keep], floor=1),
        _chain("nested", Field("/meta/a~1b"), [keep]),
        _chain("decimals", Field("/version", labels=[1.3, 1.4, 1.5, 2]), [keep] * 2, floor=1),
        _chain("pairs", Field("/major", "/minor", labels=_PAIRS), [keep] * 2),
        _chain("strings", Field("/version", labels=_STRINGS), [keep] * 2),
        _chain("releases", Field("/version", labels=_RELEASES), [keep] * 2),
        _chain("spans", Field("/major", "/minor", labels=_SPANS), [], floor=1),
        _chain("sealed", Envelope("chart"), [], floor=1),
        _chain("untouched", Field("/version", missing=0), [unchanged] * 2),
        _chain("envelope", Envelope("chart"), [keep] * 2),
        Chain(id="listed", stamp=Field("/0/version"), schema={"type": "array"}),
        _chain("young", Envelope("chart"), []),
        _chain("twelve", Field("/version"), map(_leave_trace, range(12))),
        _chain("faulty", Field("/version", missing=0), [misbehave], identity=["/id"]),
    ]
}
