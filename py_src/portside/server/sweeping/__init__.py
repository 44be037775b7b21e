"""Port every record of a store, keep the originals, and leave evidence."""
