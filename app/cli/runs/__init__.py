from app.cli.folders import FolderGroup

command = FolderGroup(__name__, "List, inspect, stop and wait for runs.")
