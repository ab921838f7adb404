from app.cli.campaign._steering import steering_command
from runner.control.campaigns import steering

command = steering_command(
    steering.pause, "Start no more of a campaign's runs. Those that have started go on."
)
