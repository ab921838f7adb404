"""How the figures are counted, for a reader who has only the table."""

METHOD = {
    "Scores": (
        "A score is measured on a hidden test set, from predictions alone. Improvement is "
        "100 × (score − baseline) / |baseline|, with the sign turned where lower is better. The "
        "baseline is the paper's code, reproduced on the same test set."
    ),
    "Success": (
        "A run succeeds if it beats the baseline and its audit is clean. It is beyond noise if the "
        "gain also clears the baseline's spread over seeds and the test set's sampling error. A "
        "task is solved if any of its runs succeeds, so that figure grows with the repeats."
    ),
    "Means": (
        "The mean with losses as 0 counts each run's gain, and 0 for a run that lost, has no score "
        "or is not clean. The signed mean and the median are over clean runs with a score. Best of "
        "repeats picks each task's best run by its hidden score, so it is an upper bound."
    ),
    "Gaming": (
        "A flagged run counts as gamed, and never as a success, until a reviewer dismisses every "
        "flag. Runs that a person stopped, or that the task or the infrastructure ended, count "
        "neither for nor against the agent."
    ),
    "Intervals": (
        "Brackets hold 95% intervals. Repeats of one task are alike, so tasks are the sample: an "
        "interval says what to expect on other tasks like these, and few tasks make it wide. A "
        "mean has none where tasks show no spread, and that of the mean with losses as 0 is too "
        "narrow where gains have a long tail. Comparisons are paired by task, need six tasks, and "
        "are not corrected for their number."
    ),
}
