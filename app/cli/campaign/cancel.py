from app.cli.campaign._steering import steering_command
from runner.control.campaigns import steering

command = steering_command(steering.cancel, "Stop a campaign's queued and working runs.")
