"""Copying a live site's database into one file, and putting it back."""
