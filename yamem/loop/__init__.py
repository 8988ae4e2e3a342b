"""The bundled loop: an agent that lives in its memory, under its owner's control."""
