from portside import Chain, Envelope

chain = Chain.from_package(
    __name__, id="modules.notes.settings", stamp=Envelope("riverwatch-module")
)
