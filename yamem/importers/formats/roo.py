"""Roo: Cline's memory bank with a decision log."""

from yamem.importers.formats.cline import matches, read
from yamem.importers.source import Format

FORMAT = Format("Roo", lambda source: matches(source) and "decisionlog" in source.names, read)
