from app.cli.folders import FolderGroup

command = FolderGroup(__name__, "Triage flagged runs.")
