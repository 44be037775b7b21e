from portside import Chain, Field

# zustand stores {"state": ..., "version": N}, so its own version is the stamp.
chain = Chain.from_package(__name__, id="notes", stamp=Field("/version"))
