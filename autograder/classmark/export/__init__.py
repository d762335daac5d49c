"""Marks go back to the LMS in its own sheet."""

from classmark.export.fill import Export, export_sheet
from classmark.export.sheets import SYSTEMS

__all__ = ["SYSTEMS", "Export", "export_sheet"]
