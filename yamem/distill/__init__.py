"""`yamem distill`: a model reads the history and proposes notes. Nothing in the core imports this folder."""

from yamem.distill.run import Distilled, distill

__all__ = ["Distilled", "distill"]
