"""Publish and subscribe, within a process and over Redis between processes."""
