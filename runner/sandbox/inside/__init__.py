"""Code that runs as a sandbox's first process, as the top-level package `inside`.

It uses only the standard library and is valid on Python 3.7, because a task's image supplies the
interpreter. Every import is paid for at each start, so it avoids typing, json, re and pathlib.
"""
