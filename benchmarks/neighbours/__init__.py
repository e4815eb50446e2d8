"""A light user beside a heavy one."""
