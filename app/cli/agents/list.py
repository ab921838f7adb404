from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from runner.home import Home
from runner.worker.agents.catalog import list_agents
from runner.worker.skills import list_skills
from tasks.units import show_duration


@click.command("list")
@json_option
def command() -> None:
    """List the agents and skills that a run can name, your own included."""
    home = Home.find()
    agents, skills = list_agents(home), list_skills(home.skills)
    value = {
        "agents": [asdict(agent) for agent in agents],
        "skills": [
            {"name": s.name, "description": s.description, "every": s.every, "path": str(s.folder)}
            for s in skills
        ],
    }
    agent_rows = [(a.name, a.version, a.problem or a.description) for a in agents]
    skill_rows = [
        (s.name, f"every {show_duration(s.every)}" if s.every else "at the start", s.description)
        for s in skills
    ]
    tables = [
        table(("AGENT", "VERSION", "ABOUT"), agent_rows),
        table(("SKILL", "GIVEN", "ABOUT"), skill_rows),
    ]
    show(value, "\n\n".join(tables))
