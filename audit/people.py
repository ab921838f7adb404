"""Who is at the keyboard, for the records that name a person."""

import getpass
import os


def login_name() -> str:
    """In a container a user often has no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
