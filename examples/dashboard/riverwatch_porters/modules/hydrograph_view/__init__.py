from portside import Chain, Envelope

chain = Chain.from_package(
    __name__, id="modules.hydrograph.view", stamp=Envelope("riverwatch-module")
)
