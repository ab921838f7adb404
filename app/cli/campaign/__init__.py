from app.cli.folders import FolderGroup

command = FolderGroup(__name__, "Start and steer many runs from one file.")
