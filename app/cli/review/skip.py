from app.cli.review._deciding import deciding_command

command = deciding_command("skip", "Move a case to the end of the queue.")
