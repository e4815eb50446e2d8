"""One model call: building the request, streaming the response, and retrying."""
