"""Roo: Cline's memory bank with a decision log."""

from yamem.importers.format import Format
from yamem.importers.formats.cline import matches, read

FORMAT = Format("Roo", lambda source: matches(source) and "decisionlog" in source.names, read)
