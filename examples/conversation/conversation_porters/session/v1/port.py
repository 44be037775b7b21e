from portside import Document, PortingRefusedError, Report, porter

OLD, NEW = "GuestNameStep", "CollectGuestStep"
# The maps whose keys follow a step's name, with its old key and its new one.
MAPS = {"memory": ("guest-name", "guest"), "modelSettings": (OLD, NEW), "context": (OLD, NEW)}


@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    """GuestNameStep becomes CollectGuestStep everywhere, and its state gains a `guest`."""
    flow = doc["flow"]
    if {OLD, NEW} <= {step["name"] for step in flow["steps"]}:
        raise PortingRefusedError("name-taken", {"in": "steps"})
    for step in flow["steps"]:
        if step["name"] == OLD:
            state = step["state"]
            if "guest" in state:
                raise PortingRefusedError("name-taken", {"in": "state"})
            step["name"] = NEW
            state["guest"] = {"displayName": state.pop("name", None)}

    if flow["currentStep"] == OLD:
        flow["currentStep"] = NEW

    for index, entry in enumerate(flow["sequence"]):
        if entry == OLD:
            flow["sequence"][index] = NEW
        elif isinstance(entry, dict) and entry["stepName"] == OLD:
            entry["stepName"] = NEW

    for name, (old, new) in MAPS.items():
        if old in flow[name]:
            if new in flow[name]:
                raise PortingRefusedError("name-taken", {"in": name})
            flow[name][new] = flow[name].pop(old)
    return doc
