"""Real brokers and the installed commands, as processes that tests own."""

import subprocess

import pytest

from benchmarks.rig import BIN as BIN
from benchmarks.rig import ROOT, find_program
from benchmarks.rig import Broker as Broker
from benchmarks.rig import Service as Service
from benchmarks.rig import listening as listening
from benchmarks.rig import wait_until as wait_until

RACING = ROOT / "planner" / "data" / "racing"
SAMPLES = ROOT / "replay" / "samples"


def need(program):
    try:
        return find_program(program)
    except FileNotFoundError as error:
        pytest.skip(str(error))


def run(command, *arguments, **options):
    return subprocess.run(
        [BIN / command, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=110, **options
    )


def assert_one_sentence(done, *words):
    assert done.returncode == 1, done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr
