"""Tests that porter authors need not write: the fixture contract and generated documents."""
