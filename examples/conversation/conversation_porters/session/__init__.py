from portside import Chain, Field

chain = Chain.from_package(
    __name__,
    id="session",
    stamp=Field("/version", labels=[1.3, 1.4, 1.5]),
    identity=["/id", "/revision", "/flow/name"],
)
