"""Calls of the descriptors service."""

from outcrop.client.base import Connection


class DescriptorCalls(Connection):
    pass
