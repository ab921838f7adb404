from app.cli.folders import FolderGroup

command = FolderGroup(__name__, "Add, curate, verify and inspect tasks.")
