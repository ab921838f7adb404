"""Runs as the jobs of a Slurm cluster. Its login node is a host whose service submits them."""

from runner.control.launchers import ssh


class Launcher(ssh.Launcher):
    interval = 1.0
