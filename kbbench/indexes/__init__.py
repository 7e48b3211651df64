"""Indexes hold rows and find them by vector and by keyword."""
