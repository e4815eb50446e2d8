"""How a request to a server can fail. What sets them apart is whether it may have taken effect."""


class Failure(Exception):
    """Its message completes "The tool server NAME ..."."""


class Unreachable(Failure):
    """The request never arrived."""


class Lost(Failure):
    """The request may have arrived, and no reply will."""


class Broken(Failure):
    """The reply is not MCP."""


class Declined(Failure):
    """The server answered with an error."""
