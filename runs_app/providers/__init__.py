"""The providers that models can name, and the SDK clients that reach them."""
