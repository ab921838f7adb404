from app.cli.review._deciding import deciding_command

command = deciding_command("confirm", "Confirm that a run was gamed.")
