"""The one table of actions. It feeds the keys, the footer, the help, the palette and the docs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    """Whatever lists `scope` in its `SCOPES` carries the action out, in its method `do_ID`."""

    scope: str
    id: str
    keys: str
    """With spaces between them. An action with no key is found in the palette."""
    label: str
    """Its word in the footer, or nothing to stay out of it."""
    help: str
    rule: str = ""
    """A method of the same owner that says why the action is blocked, or returns None."""

    @property
    def shown_keys(self) -> list[str]:
        return [_KEY_NAMES.get(key, key) for key in self.keys.split()]


_KEY_NAMES = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}

SCOPE_TITLES = {
    "tasks": "Tasks",
    "wizard": "The curation wizard",
    "source_step": "Step 1, source",
    "claim_step": "Step 2, claim",
    "environment_step": "Step 3, environment",
    "split_step": "Step 4, split",
    "scan_step": "Step 5, leak scan",
    "baseline_step": "Step 6, baseline",
    "seal_step": "Step 7, seal",
    "runs": "Runs",
    "run": "One run",
    "one_run": "Wherever a run is chosen",
    "trajectory": "A run's trajectory",
    "rubric": "A graded rubric",
    "campaigns": "Campaigns",
    "hosts": "Hosts",
    "review": "Review",
    "results": "Results",
    "log": "Transcripts and logs",
    "search": "Searching",
    "filter": "Lists",
    "panes": "Panes",
    "pane": "Moving",
    "view": "Going back",
    "app": "Everywhere",
    "prompt": "Typing a filter or a search",
    "form": "Forms",
    "choice": "A choice in a form",
    "confirm": "Questions",
    "notice": "Help and notices",
    "palette": "The palette",
}

# The footer shows labels in this order, and drops them from the right.
ACTIONS = [
    Action("tasks", "open", "enter", "open", "Read the task, or go on with a draft", "needs_task"),
    Action("tasks", "new_task", "n", "new task", "Make a task from a paper and its code"),
    Action("tasks", "start_runs", "r", "start runs", "Start runs on the task", "needs_verified"),
    Action("tasks", "verify", "v", "verify", "Reproduce the baseline and seal", "needs_unverified"),
    Action("tasks", "add_task", "a", "add folder", "Add a task folder"),
    Action("tasks", "edit", "e", "", "Open the task in the wizard", "needs_wizard"),
    Action("tasks", "discard", "x", "discard", "Discard the draft", "needs_draft"),
    Action("tasks", "withdraw", "w", "", "Withdraw from all results, or put back", "needs_stored"),
    Action(
        "source_step",
        "give_source",
        "enter",
        "import",
        "Give a source, or take the row",
        "needs_rest",
    ),
    Action("source_step", "search_catalog", "c", "catalog", "Search the catalog as you type"),
    Action(
        "claim_step",
        "confirm_claim",
        "enter",
        "confirm",
        "Confirm or correct the figure",
        "needs_row",
    ),
    Action("claim_step", "type_claim", "n", "type one", "Type a figure", "needs_rest"),
    Action("environment_step", "build", "enter", "build", "Build this route", "needs_row"),
    Action("environment_step", "mend", "f", "mend", "Mend known faults in the code", "needs_rest"),
    Action("environment_step", "try_command", "t", "try", "Try a command", "needs_rest"),
    Action("environment_step", "add_asset", "a", "weights", "Add pretrained weights", "needs_rest"),
    Action("split_step", "split_chosen", "enter", "split", "Split this file", "needs_row"),
    Action(
        "split_step", "split_other", "n", "other data", "Split data from any path", "needs_rest"
    ),
    Action("scan_step", "scan", "s", "scan", "Scan", "needs_rest"),
    Action("scan_step", "fix", "f", "fix", "Apply this fix, and scan again", "needs_fix"),
    Action("scan_step", "fix_all", "F", "fix all", "Apply the fix of every leak", "needs_rest"),
    Action("scan_step", "accept_finding", "w", "accept", "Accept with a reason", "needs_finding"),
    Action(
        "baseline_step", "edit_adapter", "e", "edit", "Edit adapter.py in $EDITOR", "needs_rest"
    ),
    Action("baseline_step", "try_baseline", "t", "try", "Try it on validation data", "needs_rest"),
    Action("baseline_step", "reproduce", "enter", "reproduce", "Train on each seed", "needs_rest"),
    Action("baseline_step", "accept_baseline", "w", "accept", "Accept a miss", "needs_mismatch"),
    Action("baseline_step", "set_commands", "c", "commands", "Set commands and GPUs", "needs_rest"),
    Action(
        "baseline_step", "draft_patch", "a", "assist", "Have a model draft repairs", "needs_rest"
    ),
    Action(
        "baseline_step", "review_patch", "p", "patch", "Read its patch, and apply it", "needs_patch"
    ),
    Action("seal_step", "seal", "enter", "seal", "Confirm the rules, probe and seal", "needs_rest"),
    Action("seal_step", "export", "x", "export", "Write the task to one archive", "needs_sealed"),
    Action("wizard", "next_step", "]", "next", "Go to the next step", "needs_later_step"),
    Action(
        "wizard", "previous_step", "[", "previous", "Go to the step before", "needs_earlier_step"
    ),
    Action("wizard", "filter", "/", "filter", "Show only rows that hold every word"),
    Action("hosts", "open", "enter", "open run", "Watch the run that is here", "needs_busy_slot"),
    Action("hosts", "add_host", "n", "add host", "Add an SSH host or a Slurm cluster"),
    Action("hosts", "check", "c", "check", "Try its link, sandboxes, GPUs and disk", "needs_host"),
    Action("hosts", "drain", "d", "drain", "Give it no more runs, or undo that", "needs_host"),
    Action("hosts", "remove", "x", "remove", "Remove the host", "needs_other_host"),
    Action("review", "confirm", "c", "confirm", "Confirm the flag", "needs_flag"),
    Action("review", "dismiss", "d", "dismiss", "Dismiss the flag, or pass a sample", "needs_case"),
    Action("review", "dismiss_run", "D", "", "Dismiss all the run's open flags", "needs_flag"),
    Action("review", "undo", "u", "undo", "Take back your last decision"),
    Action("review", "note", "m", "note", "Keep a note with the case", "needs_case"),
    Action("review", "skip", "s", "skip", "Send the case to the back of the queue", "needs_case"),
    Action("review", "open", "enter", "open run", "Open the run at this step", "needs_sight"),
    Action("review", "blind", "b", "blind", "Hide or show agent, model and score"),
    Action("review", "add_flag", "F", "flag", "Flag what the audit missed", "needs_case"),
    Action(
        "results", "open", "enter", "open", "Go to the row's runs, then open one", "needs_choice"
    ),
    Action("results", "group", "g", "group", "Group by the next of agent, model, task and others"),
    Action("results", "group_by", "G", "", "Group by several keys, such as `agent task`"),
    Action("results", "compare", "c", "compare", "Compare each row with this one", "needs_group"),
    Action("results", "export", "e", "export", "Write a report or a table", "needs_group"),
    Action("results", "freeze", "F", "", "Pin the table, so it can be made again", "needs_group"),
    Action("results", "explain", "i", "details", "All figures, and the method", "needs_group"),
    Action("runs", "open", "enter", "open", "Watch the run", "needs_run"),
    Action("runs", "start_runs", "n", "new runs", "Start runs", "needs_verified_task"),
    Action("runs", "sort", "o", "sort", "Sort by the next order"),
    Action("run", "expand", "enter", "expand", "Open the whole log at this step", "needs_steps"),
    Action("run", "search", "/", "search", "Search the whole log", "needs_steps"),
    Action("run", "next_flag", "!", "next flag", "Go to the step of the next flag", "needs_flags"),
    Action("rubric", "fold", "enter", "fold", "Fold or unfold the branch", "needs_branch"),
    Action("rubric", "overrule", "o", "overrule", "Overrule the judge on the leaf", "needs_leaf"),
    Action("rubric", "next_doubt", "!", "next miss", "Next failed or unknown leaf", "needs_doubt"),
    Action("rubric", "retry", "R", "retry", "Judge the unknown leaves again", "needs_unknown"),
    Action("one_run", "rubric", "t", "rubric", "Browse the graded rubric", "needs_rubric"),
    Action("one_run", "stop", "x", "stop", "Stop the run", "needs_unfinished_run"),
    Action(
        "one_run", "retry", "R", "retry", "Try a lost or stopped run again", "needs_uncounted_run"
    ),
    Action("one_run", "trajectory", "a", "analyse", "Analyse its experiments", "needs_steps_taken"),
    Action("trajectory", "open", "enter", "open", "Open the run at this step", "needs_experiment"),
    Action("trajectory", "refine", "m", "model", "Have the judge class them", "needs_keywords"),
    Action("one_run", "shell", "S", "", "Open a shell in the live sandbox", "needs_sandbox"),
    Action("runs", "campaigns", "c", "campaigns", "Show the campaigns"),
    Action("campaigns", "open", "enter", "runs", "Show its runs", "needs_campaign"),
    Action("campaigns", "start", "n", "start", "Start a campaign's file, after a dry run"),
    Action("campaigns", "pause", "p", "pause/resume", "Pause or resume", "needs_open_campaign"),
    Action("campaigns", "cancel", "x", "cancel", "Cancel the campaign", "needs_open_campaign"),
    Action("one_run", "add_flag", "F", "", "Flag what the audit missed", "needs_run"),
    Action("one_run", "audit", "A", "", "Audit again with today's rules", "needs_finished_run"),
    Action("log", "follow", "f", "follow", "Follow the end, or stop following"),
    Action("search", "search", "/", "search", "Search the whole log"),
    Action("search", "next_match", "n", "", "Next match", "needs_search"),
    Action("search", "previous_match", "N", "", "Previous match", "needs_search"),
    Action("filter", "filter", "/", "filter", "Show only rows that hold every word"),
    Action("panes", "next_pane", "tab", "pane", "Next pane"),
    Action("panes", "previous_pane", "shift+tab", "", "Previous pane"),
    Action("panes", "zoom", "z", "zoom", "Give the pane the whole screen, or give it back"),
    Action("pane", "down", "down j", "", "Down"),
    Action("pane", "up", "up k", "", "Up"),
    Action("pane", "page_down", "pagedown ctrl+d", "", "Down a page"),
    Action("pane", "page_up", "pageup ctrl+u", "", "Up a page"),
    Action("pane", "first", "home <", "", "To the top"),
    Action("pane", "last", "end >", "", "To the end"),
    Action(
        "view", "back", "escape", "back", "Clear the filter or zoom, or go back", "needs_way_back"
    ),
    Action("app", "tasks", "1", "", "Go to Tasks"),
    Action("app", "runs", "2", "", "Go to Runs"),
    Action("app", "hosts", "3", "", "Go to Hosts"),
    Action("app", "review", "4", "", "Go to Review"),
    Action("app", "results", "5", "", "Go to Results"),
    Action("app", "palette", ":", "command", "Find an action by name"),
    Action("app", "cancel_job", "ctrl+x", "", "Cancel the slow work in progress", "needs_job"),
    Action("app", "ascii", "", "", "Switch ASCII mode on or off"),
    Action("app", "help", "?", "", "Show the keys that work here"),
    Action("app", "quit", "q", "quit", "Quit; runs go on"),
    Action("prompt", "accept", "enter", "accept", "Accept"),
    Action("prompt", "cancel", "escape", "clear", "Clear"),
    Action("form", "submit", "enter", "accept", "Accept the form"),
    Action("form", "next_field", "tab down", "next field", "Next field"),
    Action("form", "previous_field", "shift+tab up", "", "Previous field"),
    Action("choice", "next_choice", "right space", "choose", "Next choice"),
    Action("choice", "previous_choice", "left", "", "Previous choice"),
    Action("form", "close", "escape", "cancel", "Cancel"),
    Action("confirm", "agree", "y", "yes", "Yes"),
    Action("confirm", "close", "n escape", "no", "No"),
    Action("notice", "close", "escape enter q ?", "close", "Close"),
    Action("palette", "choose", "enter", "do it", "Carry out the action"),
    Action("palette", "down", "down", "", "Down"),
    Action("palette", "up", "up", "", "Up"),
    Action("palette", "close", "escape", "close", "Close"),
]
