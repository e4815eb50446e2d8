"""A site's definitions as one document, which is read and applied with the bodies and actions of the single routes."""
