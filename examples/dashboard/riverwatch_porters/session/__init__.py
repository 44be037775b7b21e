from portside import Chain, Field, Part

_STATE = "/dashboards/*/modules/*/state"

chain = Chain.from_package(
    __name__,
    id="session",
    stamp=Field("/version", missing=0),
    floor=1,
    parts=[
        Part(
            f"{_STATE}/settings",
            by="../../name",
            domains={
                "Hydrograph": "modules.hydrograph.settings",
                "Rainfall": "modules.rainfall.settings",
                "Peaks": "modules.peaks.settings",
                "Notes": "modules.notes.settings",
            },
        ),
        Part(f"{_STATE}/view", by="../../name", domains={"Hydrograph": "modules.hydrograph.view"}),
    ],
)
