from app.cli.folders import FolderGroup

command = FolderGroup(__name__, "List agents and skills, and install outside programs.")
