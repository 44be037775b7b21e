"""One interface with compare-and-swap, and a file for each store behind it."""
