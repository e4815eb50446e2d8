"""The configuration of logging. The settings import it, so it uses no model."""
