"""Every document that Riverwatch stores, and the steps from each old version to the next."""
