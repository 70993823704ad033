"""Parsing in worker processes, under caps on time and memory, so that one file cannot take a service down.

It contains faults and greed. It is no security boundary: a worker has its parent's rights.
"""

from outcrop.sandbox.pool import Sandbox
from outcrop.sandbox.worker import heartbeat

__all__ = ["Sandbox", "heartbeat"]
