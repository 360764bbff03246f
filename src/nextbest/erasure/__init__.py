"""`nextbest erase`: removes customers from the database and its bytes, the landed input, the output and the logs."""

from nextbest.erasure.command import erase
from nextbest.erasure.store import STATE_FORMAT

__all__ = ["STATE_FORMAT", "erase"]
