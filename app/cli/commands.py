"""Every top-level command, with its line in `assay --help`.

The command `a-b` is the object `command` in the module `app.cli.a_b`.
"""

COMMANDS: dict[str, str] = {
    "demo": "Run the whole pipeline on a built-in task.",
    "doctor": "Check this machine, and name each mend.",
    "task": "Add, curate, verify and inspect tasks.",
    "catalog": "Load and search the Papers With Code archive.",
    "paper": "Read the results that a paper claims.",
    "run": "Run an agent on a task, then score and audit it.",
    "runs": "List, inspect, stop and wait for runs.",
    "campaign": "Start and steer many runs from one file.",
    "hosts": "Add and look after GPU hosts and Slurm clusters.",
    "alerts": "List what needs an operator's attention.",
    "audit": "Audit a run, or an evidence folder from anywhere.",
    "audit-bench": "Measure the audit's error rates on labelled cases.",
    "review": "Triage flagged runs.",
    "results": "Show, export, correct and freeze the results.",
    "compare": "Tell whether two agents differ, task by task.",
    "gc": "Free environments and old weights.",
    "backup": "Copy the store, the tasks and the runs.",
    "transcript": "Read an agent's transcript, from any supported program.",
    "rubric": "Grade, roll up and overrule rubrics, and measure a judge.",
    "agents": "List agents and skills, and install outside programs.",
}
