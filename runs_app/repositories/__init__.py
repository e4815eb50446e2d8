"""Cloning a git repository into a workspace, and pushing a workspace's changes.

Git runs only on the worker's own mirror and on scratch repositories. A workspace's .git is written, and never run.
"""
