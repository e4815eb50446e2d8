"""The environments of agents' shells."""
