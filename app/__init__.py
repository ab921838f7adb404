"""The terminal app and the command line. The logic lives in the layers below."""
