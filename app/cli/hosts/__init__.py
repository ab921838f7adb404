from app.cli.folders import FolderGroup

command = FolderGroup(__name__, "Add and look after GPU hosts and Slurm clusters.")
