import html
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.corpus import read_corpus
from streams.corpus.formats import READERS
from streams.corpus.source import MAX_BYTES, MAX_LINES
from streams.errors import CorpusError
from streams.text.display import clock
from tests.streams.readings import reading, write

EVENTS = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
SAMPLES = {
    "zoom.vtt": (
        "WEBVTT\n\nNOTE made up\n\n1\n00:01.500 --> 00:03.000\nIda Berg (host): One rule: no phones.\n\n"
        "2\n00:00:04.000 --> 00:00:05.000\n3\n\nNOTE\nan aside\n\n"
        "3\n00:00:06.000 --> 00:00:07.000\nLab 2 - North: At 9:15.\n",
        [(1.5, "Ida Berg (host)", "One rule: no phones."), (4, None, "3"), (6, "Lab 2 - North", "At 9:15.")],
    ),
    "teams.vtt": (
        "WEBVTT\n\nab/2-0\n00:00:09.000 --> 00:00:10.000\n<v 森　葵>駐車場の\n件です。</v>\n\n"
        "ab/1-0\n00:00:02.000 --> 00:00:03.000\n<v.loud R&amp;D>a &lt;b&gt; c</v> <v Kim>Note: no.</v>\n",
        [(2, "R&D", "a <b> c"), (2, "Kim", "Note: no."), (9, "森　葵", "駐車場の件です。")],
    ),
    "old-teams.vtt": (
        "WEBVTT\n\n0:0:2.50 --> 0:0:3.0\n<v Roe, Jo>Hi</v>\n\n10:11:12.5 --> 10:11:13.500\n<v Roe, Jo>Bye</v>\n",
        [(2.05, "Roe, Jo", "Hi"), (36672.005, "Roe, Jo", "Bye")],
    ),
    "youtube.vtt": (
        "WEBVTT\nKind: captions\n\n00:01.000 --> 00:02.000\n \ngo<00:01.500><c> on</c>\n\n"
        "00:02.000 --> 00:02.010\ngo on\n \n\n00:02.010 --> 00:03.000\ngo on\ngo on\n\n"
        "00:03.000 --> 00:03.010\ngo on\n \n\n00:03.010 --> 00:04.000\ngo on\n[Music]\n\n"
        "00:09.000 --> 00:10.000\n \nwell done\n",
        [(1, None, "go on"), (2.01, None, "go on"), (9, None, "well done")],
    ),
    "film.srt": (
        '1\n00:00:01,250 --> 00:00:02,000\n{\\an8}<font color="red">Fish</font> &amp;\n<i>chips</i>\n\n'
        "2\n00:00:03,000 --> 00:00:04,000\nNo\n3\n00:00:05,000 --> 00:00:06,000\nNo\n\n"
        "4\n00:00:07,000 --> 00:00:08,000\nif a <b and c> d --> e\n",
        [(1.25, None, "Fish & chips"), (3, None, "No"), (5, None, "No"), (7, None, "if a <b and c> d --> e")],
    ),
    "whisperx.srt": ("1\n00:00:01,000 --> 00:00:02,000\n[SPEAKER_00]: Hello.\n", [(1, "SPEAKER_00", "Hello.")]),
    "race.ass": (
        EVENTS + "Dialogue: 0,0:00:04.50,0:00:05.00,Default,実況,0,0,0,,{\\b1}赤{\\b0}が、\\N前へ,出た\n"
        "Dialogue: 1,0:00:04.50,0:00:05.00,Default,実況,0,0,0,,{\\bord3}赤が、\\N前へ,出た\n"
        "Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,メモ\n"
        "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}発走\n",
        [(1, None, "発走"), (4.5, "実況", "赤が、前へ,出た")],
    ),
    "whisperx.json": (
        '{"segments": [{"id": 0, "start": 1.0400000001, "end": 2, "text": " Hi.", "speaker": "SPEAKER_01"},\n'
        '{"id": 0, "start": 2, "end": 2, "text": ""}, {"id": 0, "start": 3, "end": 4, "text": " Bye."}]}',
        [(1.04, "SPEAKER_01", "Hi."), (3, None, "Bye.")],
    ),
    "cpp.json": ('{"transcription": [{"offsets": {"from": 1500, "to": 2000}, "text": " Hi"}]}', [(1.5, None, "Hi")]),
    "array.json": ('[{"start": 2, "text": "a"},\n{"t": 3, "text": "b"}]', [(2, None, "a"), (3, None, "b")]),
    "lines.json": ('{"text": "a"}\n{"text": "b"}\n', [(None, None, "a"), (None, None, "b")]),
    "zoom.txt": (
        "[林 [総務]] 23:59:50\n停電は 1:30 から\n\n[森] 00:00:05\n承知\nしました\n",
        [(0, "林 [総務]", "停電は 1:30 から"), (15, "森", "承知しました")],
    ),
    "otter.txt": (
        "SUMMARY KEYWORDS\nbus, trip\n\nIda Berg  0:03  \nWe leave at 8:45\n\n0:09  \n7:15\n\n"
        "Speaker 2  1:00:00\nFine.\n\nTranscribed by https://otter.ai\n",
        [(3, "Ida Berg", "We leave at 8:45"), (9, None, "7:15"), (3600, "Speaker 2", "Fine.")],
    ),
    "pasted.txt": (
        "Ida Berg 0:03\nWe leave at 8:45\n\nKim 0:09\nOK\n",
        [(3, "Ida Berg", "We leave at 8:45"), (9, "Kim", "OK")],
    ),
    "meet.txt": (
        "Trip - Transcript\nAttendees\nIda Berg, kim\nTranscript\nIda Berg: One idea: go.\n00:05:00\n\nkim: Yes.\n"
        "Meeting ended after 00:05:30 👋\nThis was made by a computer.\n",
        [(0, "Ida Berg", "One idea: go."), (300, "kim", "Yes.")],
    ),
    "named.txt": (
        "森：始めます\n林:はい\n議題は次の通り：予算\n【森】以上\nIda:\nThanks\n",
        [
            (None, "森", "始めます"),
            (None, "林", "はい"),
            (None, None, "議題は次の通り：予算"),
            (None, "森", "以上"),
            (None, "Ida", "Thanks"),
        ],
    ),
    "unnamed.txt": (
        "Note: it rains\n10:30\nsee https://example.org\n9:15 is too early\n",
        [(None, None, text) for text in ("Note: it rains", "10:30", "see https://example.org", "9:15 is too early")],
    ),
    "stamped.txt": (
        "[00:01.000 --> 00:02.000]  Hello\n[0:05] Kim: Hi\nIda Berg (01:00): Bye\n[1:10] Kim: Bye\n",
        [(1, None, "Hello"), (5, "Kim", "Hi"), (60, "Ida Berg", "Bye"), (70, "Kim", "Bye")],
    ),
    "timetable.txt": (
        "We have a plan\nIt is this\nLunch  12:30\nClose  17:00\n",
        [(None, None, text) for text in ("We have a plan", "It is this", "Lunch  12:30", "Close  17:00")],
    ),
    "coloured.txt": ("\x1b[32mIda\xa0Berg: Hi\x1b[0m\n", [(None, "Ida Berg", "Hi")]),
    "array.jsonl": ('[\n{"text": "a"}\n]', [(None, None, "a")]),
    "cues.txt": ("1\n00:00:01,000 --> 00:00:02,000\nHi\n", [(1, None, "Hi")]),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_read_each_export(tmp_path, name, encoding, newline):
    text, expected = SAMPLES[name]
    assert reading(write(tmp_path, name, text.replace("\n", newline), encoding)) == expected


def test_read_accented_utf8_is_not_taken_for_japanese(tmp_path):
    assert reading(write(tmp_path, "a.txt", "Zoë: Buë Sôdâ-Saçtüfü")) == [(None, "Zoë", "Buë Sôdâ-Saçtüfü")]


def docx(folder, body):
    with zipfile.ZipFile(folder / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="urn:w"><body>{body}</body></document>')
    return folder / "a.docx"


def paragraphs(*texts):
    return "".join("<p><r><t>" + text.replace("\n", "</t><br/><t>") + "</t></r></p>" for text in texts)


def test_read_teams_document_with_tracked_changes(tmp_path):
    edit = "<p><r><br/><t>Kim   1:00:01</t><br/></r><del><t>No</t></del><ins><r><t>Yes</t></r></ins></p>"
    body = paragraphs("Trip", "2m 5s", "\nKim started transcription", "\nRoe, Jo   0:04\nHello.\nIs it 7:15") + edit
    path = docx(tmp_path, body + paragraphs("\nKim stopped transcription"))
    assert reading(path) == [(4, "Roe, Jo", "Hello. Is it 7:15"), (3601, "Kim", "Yes")]


def test_read_old_teams_document(tmp_path):
    body = paragraphs("0:0:1.20 --&gt; 0:0:2.0\nRoe, Jo\nHello.", "0:0:3.0 --&gt; 0:0:4.0\nKim\nHi.")
    assert reading(docx(tmp_path, body)) == [(1.02, "Roe, Jo", "Hello."), (3, "Kim", "Hi.")]


def test_read_table_in_a_document(tmp_path):
    rows = "".join(
        f"<tr><tc>{paragraphs(a)}</tc><tc>{paragraphs(b)}</tc></tr>" for a, b in [("話者", "発言"), ("森", "はい")]
    )
    assert reading(docx(tmp_path, paragraphs("議事録") + f"<tbl>{rows}</tbl>")) == [(None, "森", "はい")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:00:03,000 -> 00:00:04,000\nBye", ":6: A cue's times"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:00:0", ":5: Cue 2 has no times"),
        ("a.vtt", "WEBVTT\n", " holds no utterances"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n[Music]\n", " holds no utterances"),
        ("a.ass", EVENTS + "Dialogue: 0,0:00:01.00,0:00:02.00,Default", ":3: .*ten fields"),
        ("a.ass", EVENTS + "Dialogue: 0,soon,0:00:02.00,Default,,0,0,0,,a", ":3: .*times"),
        ("a.ass", "Format: Start, End, Text", ":1: .*standard order"),
        ("a.json", '{"segments": [{"text": "a"}, {"start": 1}]}', ":segment 2: `text` is missing"),
        ("a.json", '{"segments": [\n{"text": "a"', " is not valid JSON: .*line 2"),
        ("a.json", '{"results": []}', " holds neither"),
        ("a.txt", " \n\n", " holds no utterances"),
        ("a.txt", "x\n" * 13 + "\nKim  0:01\na\n\nKim  0:02\nb", ":13: More than 12 lines"),
        ("a.txt", "Hello\nthere\0", ":2: The file is not text"),
        ("a.html", "<p>Hi</p>", " is in no format"),
        ("a.docx", "Hi", " is damaged"),
        ("a.xlsx", "Hi", " is damaged"),
    ],
)
def test_read_broken_file_names_the_place_and_cause(tmp_path, name, content, cause):
    with pytest.raises(CorpusError, match=name + cause):
        read_corpus(write(tmp_path, name, content))


@pytest.mark.parametrize("suffix", READERS)
def test_read_oversized_file_names_the_limit(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(CorpusError, match="limit of 64 MiB"):
        read_corpus(path)


def test_read_past_other_limits_names_them(tmp_path):
    deep = '{"text": "a", "b": ' + "[" * 100_000 + "]" * 100_000 + "}"
    for make, limit in (
        (lambda: write(tmp_path, "a.json", deep), "200 levels"),
        (lambda: write(tmp_path, "a.jsonl", deep), "200 levels"),
        (lambda: docx(tmp_path, "<p>" * 300 + "</p>" * 300), "200 levels"),
        (lambda: docx(tmp_path, " " * MAX_BYTES), "64 MiB unpacked"),
        (lambda: write(tmp_path, "a.txt", "a\n" * (MAX_LINES + 1)), "1,000,000 lines"),
    ):
        with pytest.raises(CorpusError, match=f"limit of {limit}"):
            read_corpus(make())


def test_read_folder_takes_each_recording_once(tmp_path, caplog):
    for name in ("README.txt", "LICENSE", "LICENCE.txt", "README.md", "a.summaries.json", "~$b.xlsx", ".git/c.txt"):
        write(tmp_path, name, "Not speech")
    write(tmp_path, "a.jsonl", '{"text": "a"}')
    write(tmp_path, "sub/b.srt", SAMPLES["whisperx.srt"][0])
    write(tmp_path, "sub/b.txt", "Hello.")
    assert [recording.path.name for recording in read_corpus(tmp_path)] == ["a.jsonl", "b.srt"]
    assert "b.txt" in caplog.text


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([{"t": 10}, {"t": 15}, {"t": 20, "end": 30}], [0, 0.25, 0.5]),
        ([{}, {}, {}], [0, 0.5, 1]),
        ([{"t": 1}], [None]),
        ([{"t": 1}, {"t": 2, "elapsed": 0.3}], [None, 0.3]),
        ([{"kind": "commentary"}, {}], [None, None]),
        ([{"t": 1, "arrived": 1.0}, {"t": 2}], [None, None]),
    ],
)
def test_commentary_without_elapsed_gets_it_from_its_length(write_corpus, rows, expected):
    path = write_corpus([{"text": "a"} | row for row in rows])
    assert reading(path, "elapsed", kind="commentary") == [(value,) for value in expected]


def test_serving_imports_no_heavy_reader():
    code = "import sys, planner.service, planner.telemetry, streams.corpus.formats; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"openpyxl", "pysubs2"} & set(loaded)


words = st.text("abcxyzé森はい&<>'0159.,", min_size=1, max_size=8).filter(lambda word: not word.isdigit())
speech = st.lists(words, min_size=1, max_size=6).map(" ".join)
names = st.sampled_from(["Ida Berg", "Roe, Jo", "森 葵", "Speaker 2", "Jan van Dam (he/him)"])
turns = st.lists(st.tuples(st.integers(0, 80_000), names, speech), min_size=2, max_size=8).map(sorted)


def stamp(t):
    return f"{t // 3600:02}:{t // 60 % 60:02}:{t % 60:02}"


WRITERS = {
    "teams.vtt": lambda n, t, who, text: (
        f"id/{n}\n{stamp(t)}.000 --> {stamp(t + 1)}.000\n<v {who}>{html.escape(text)}</v>\n\n"
    ),
    "zoom.srt": lambda n, t, who, text: f"{n}\n{stamp(t)},000 --> {stamp(t + 1)},000\n{who}: {html.escape(text)}\n\n",
    "otter.txt": lambda n, t, who, text: f"{who}  {clock(t)}\n{text}\n\n",
    "meet.txt": lambda n, t, who, text: f"{stamp(t)}\n{who}: {text}\n",
    "stamped.txt": lambda n, t, who, text: f"[{clock(t)}] {who}: {text}\n",
    "lines.jsonl": lambda n, t, who, text: json.dumps({"start": t, "speaker": who, "text": text}) + "\n",
}


@pytest.mark.parametrize("name", WRITERS)
@given(turns=turns)
def test_written_turns_read_back(tmp_path_factory, name, turns):
    text = "".join(WRITERS[name](number, *turn) for number, turn in enumerate(turns, 1))
    assert reading(write(tmp_path_factory.mktemp("t"), name, text, "utf-8-sig")) == turns


@given(turns=turns)
def test_written_document_reads_back(tmp_path_factory, turns):
    body = paragraphs(*(f"\n{who}   {clock(t)}\n{html.escape(text)}" for t, who, text in turns))
    assert reading(docx(tmp_path_factory.mktemp("t"), body)) == turns


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_damaged_export_is_read_or_refused(tmp_path_factory, name, data):
    text = SAMPLES[name][0]
    at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
    damaged = text[:at] + data.draw(st.text('0169:.,-> \n\t"<[]{}v²٣', max_size=6)) + text[at + length :]
    with suppress(CorpusError):
        [recording] = read_corpus(write(tmp_path_factory.getbasetemp(), name, damaged))
        assert recording.utterances()
