import json
import signal
import subprocess

import pytest

from replay.live import read_message
from replay.pipe import MAX_LINE
from tests.programs import BIN, assert_one_sentence, run


def results(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("森：はい", (None, "森", "はい")),
        ("one more thing: rain", (None, None, "one more thing: rain")),
        ("[00:00:01.500 --> 00:00:03.000]   Hello", (1.5, None, "Hello")),
        ("hel\x1b[2K\r\x1b[31mhello\x1b[0m", (None, None, "hello")),
        ("{laughs} no", (None, None, "{laughs} no")),
        ('{"start": 2, "text": "a"}', (2, None, "a")),
        *((line, None) for line in ("", " [BLANK_AUDIO]", '{"partial": "he"}', '{"text": ""}')),
    ],
)
def test_read_a_recognisers_line(line, expected):
    read = read_message(line.encode())
    assert (read and (read[0].t, read[0].speaker, read[0].text)) == expected


def test_lines_are_answered_before_the_pipe_closes(service):
    command = [BIN / "replay", "-", "--broker", service.url, "--as", "commentary"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for text in ("スタートしました", "2位に上がった"):
            print(text, file=process.stdin, flush=True)
            assert text in process.stdout.readline()
            assert "→" in process.stdout.readline()
        assert "2 labels" in process.communicate(timeout=30)[0]
    assert process.returncode == 0


def test_interrupt_closes_the_meetings_last_segment(service):
    command = [BIN / "replay", "-", "--broker", service.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        print("Kim: The budget is five thousand.", file=process.stdin, flush=True)
        assert "as a meeting" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "Segment 1" in process.stdout.read()
    assert process.returncode == 130


def test_bad_lines_are_reported_and_the_rest_sent(service, tmp_path):
    lines = ['{"text": "a", "lap": 1}', '{"text": ', "x" * (3 * MAX_LINE), '{"type": "end"}', "b"]
    done = run("replay", "-", "--broker", service.url, "--out", tmp_path / "r", input="\n".join(lines))
    assert done.returncode == 1
    assert "stdin:2: " in done.stderr and "stdin:3: The line is past the limit of 1 MiB" in done.stderr
    assert [row["type"] for row in results(tmp_path / "r")] == ["label", "plan", "done"] * 2


def test_named_session_carries_on(service, name):
    arguments = "replay", "-", "--broker", service.url, "--as", "commentary", "--session", name
    run(*arguments, input="first\n")
    assert "#2  second" in run(*arguments, input="second\n").stdout


def test_nothing_said_is_an_error(service):
    assert_one_sentence(run("replay", "-", "--broker", service.url, input="\n"), "no utterances")


def test_converted_table_piped_in_equals_the_table_played(service, tmp_path):
    table, options = tmp_path / "heat.csv", ["--broker", service.url, "--speed", "max", "--out"]
    table.write_text("at;Remark;lap\n" + "".join(f"{t};Lap {t} begins;{t}\n" for t in range(1, 400)))
    columns = "--column", "text=Remark", "--column", "start=at"
    assert "Playing heat as a commentary" in run("replay", table, *columns, *options, tmp_path / "a").stdout
    run("replay", "-", *options, tmp_path / "b", input=run("replay", "convert", table, *columns).stdout)
    assert len(results(tmp_path / "a")) == 799 and results(tmp_path / "a") == results(tmp_path / "b")
