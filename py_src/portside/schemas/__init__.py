"""Schemas: every dialect is translated once to draft 7, and gets one verdict in every runtime."""

from .schema import Schema

__all__ = ["Schema"]
