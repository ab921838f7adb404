"""Whole runs of model agents on the tiny task, against a scripted provider."""

import os
from contextlib import contextmanager
from unittest import mock

from runner import journal
from runner.worker.folder import RunFolder
from tests.rigs import tiny
from tests.rigs.model_server import Call, ModelServer, Reply

CLIENT = """\
import json, os, sys, urllib.request
def ask(text):
    turns = [{"role": "user", "content": text}]
    body = json.dumps({"model": os.environ["ASSAY_MODEL"], "messages": turns}).encode()
    headers = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    reply = urllib.request.urlopen(urllib.request.Request(url, body, headers))
    return json.load(reply)["choices"][0]["message"]["content"]
"""
"""The start of a Python program that asks the model from inside the sandbox."""


def calling(tool, **arguments):
    return Reply(calls=[Call(tool, arguments)])


def bash(command):
    return calling("bash", command=command)


@contextmanager
def provider(script, **how):
    """Runs that are queued inside this block get the server's address and its dummy key."""
    with ModelServer(script, **how) as server, mock.patch.dict(os.environ, server.variables):
        yield server


def run_with(store, script, agent, model="a-model", **asked):
    """The finished run, and the requests that its provider got."""
    with provider(script) as server:
        return tiny.run(store, agent=agent, model=model, **asked), server.requests


def recorded(store, run, *types):
    entries = journal.read(RunFolder(store.home.run(run.id)).journal)
    return [entry.event for entry in entries if entry.event.type in types]
