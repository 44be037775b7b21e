"""Draft a porter from two schemas: plan the edits that stored documents need, and write them."""
