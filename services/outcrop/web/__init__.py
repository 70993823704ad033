"""The HTTP door: the public API as JSON, and the web page. Both only call the gateway, as any client does."""
