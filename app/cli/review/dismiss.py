from app.cli.review._deciding import deciding_command

command = deciding_command(
    "dismiss", "Dismiss a false alarm. A run whose flags are all dismissed is clean."
)
