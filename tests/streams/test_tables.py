import csv
import io
from contextlib import suppress
from datetime import datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from streams.corpus import read_corpus
from streams.corpus.table import read_table
from streams.corpus.times import Timeline
from streams.errors import CorpusError
from tests.streams.readings import reading, write


def workbook(folder, edit=lambda sheet: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(sheet)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "delimiter", "encoding"),
    [("a.csv", ",", "cp932"), ("a.csv", ";", "utf-8-sig"), ("a.tsv", "\t", "utf-8"), ("a.txt", "\t", "utf-16")],
)
def test_read_as_excel_saves(tmp_path, name, delimiter, encoding):
    rows = [
        ["文字起こし"],
        [],
        ["", "発言内容", "開始時間", "発言者", ""],
        ["", '①案は1,200円;\n"高い"です', "1:05", "髙田"],
        ["", "", "", ""],
        ["", "はい", "0:07", ""],
    ]
    path = write(tmp_path, name, delimited(rows, delimiter), encoding)
    assert reading(path) == [(7, None, "はい"), (65, "髙田", '①案は1,200円;"高い"です')]


def test_read_kyutech_table(tmp_path):
    text = "#ID\t必須\t追加\t追加\t発話と発話タグ\nA\tPrice\tMenu\tArea\t(F えー)高いね+\nB\tChat\t\t\tうん/\n"
    assert reading(write(tmp_path, "a.tsv", text), "kind", "speaker", "topic", "tags", "text") == [
        ("meeting", "A", "Price", ("Menu", "Area"), "(F えー)高いね+"),
        ("meeting", "B", "Chat", None, "うん/"),
    ]


@pytest.mark.parametrize(
    ("title", "heading", "cell"), [("", "視点", "ドライバー視点"), ("第1戦（ドライバー視点）", "", "")]
)
def test_read_labelled_race(tmp_path, title, heading, cell):
    rows = [
        [title],
        ["時刻", "発話", "ラベル1", "ラベル2", heading],
        ["00:13", "前に迫る", "プレイヤーの車/相対位置、他の車／未来のプレー", "すべての車/過去のプレー", cell],
        ["00:23", "よし", "", "", cell],
    ]
    path = write(tmp_path, "a.csv", delimited(rows))
    assert reading(path, "kind", "t", "viewpoint", "elapsed", "labels") == [
        ("commentary", 13, "driver", 0, ("player/relative_position", "other/future_event", "all/previous_event")),
        ("commentary", 23, "driver", 1, None),
    ]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Start_Time", ["1.5", "1,234.5"], [1.5, 1234.5]),
        ("START", ["1,5", "2,250", "1.234,5"], [1.5, 2.25, 1234.5]),
        ("timestamp", ["1773135000000", "1773135001500"], [0, 1.5]),
        ("start", ["(ms)", "1500"], [1.5]),
        ("time (h:mm)", ["1:30"], [5400]),
        ("start (ms)", ["1500", "2000"], [1.5, 2]),
        ("time", ["００：１３", "75:00", "1:20:00,5"], [13, 4500, 4800.5]),
        ("time", ["23:59", "25:13:00"], [1439, 1513]),
        ("time", ["23:59:50", "0:00:05"], [86390, 86405]),
        ("時間", ["5秒", "1分2秒", "1h 2m"], [5, 62, 3720]),
        ("time", ["11:59:50 AM", "12:00:05 PM"], [0, 15]),
        ("timestamp", ["2026-03-10T23:59:50+09:00", "2026-03-10T15:00:05Z"], [0, 15]),
        ("日時", ["2026/3/10 9:30", "2026/3/11 9:30:01"], [0, 86401]),
        ("time", ["03/04/2026 9:30", "03/04/2026 9:31"], [0, 60]),
    ],
)
def test_read_times(tmp_path, heading, cells, expected):
    path = write(tmp_path, "a.csv", delimited([[heading, "text"], *([cell, "a"] for cell in cells)], ";"))
    assert reading(path, "t") == [(t,) for t in expected]


def test_read_whispers_table_in_milliseconds_with_bare_quotes(tmp_path):
    path = write(tmp_path, "a.tsv", 'start\tend\ttext\n0\t2500\t"Go" he said\n2500\t4000\t"Now\n')
    assert reading(path, "t", "end", "text") == [(0, 2.5, '"Go" he said'), (2.5, 4, '"Now')]


def test_read_keeps_rows_that_share_an_id_and_marks_the_unticked(tmp_path):
    path = write(tmp_path, "a.csv", "id,text,重要\n7,a,○\nid,text,重要\n7,NA,\n")
    assert reading(path, "id", "text", "important") == [(1, "a", True), (2, "NA", False)]


def test_read_named_columns(tmp_path):
    path = write(tmp_path, "a.csv", "Who said,Remark,Position,text\nKim,Hello,Manager,other\n")
    assert reading(path, columns={"text": "remark", "speaker": "1", "position": ""}) == [(None, "Kim", "Hello")]
    bare = write(tmp_path, "b.csv", "5,Hello\n6,Bye\n")
    assert reading(bare, columns={"text": "2", "start": "1"}) == [(5, None, "Hello"), (6, None, "Bye")]
    for columns, cause in (({"speaker": "Chair"}, "No column is headed 'chair'"), ({"colour": "1"}, "no field")):
        with pytest.raises(CorpusError, match=cause):
            read_corpus(path, columns=columns)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", ":1: No heading.*--column text="),
        ("Kim,Hello\nIda,Message\nKim,Bye", ":1: No heading"),
        ("text" + "," * 1000, " is past the limit of 1,000 columns"),
        ("text,transcript\na,b", ":1: Columns 1 .* could both be `text`"),
        ("t,text\n1,Well, no", ":2: The row has 3 cells"),
        ('t,text\n1,"a\nb"\n2,"open\n3,c', ":4: A quoted cell"),
        ('t,text\n"1,234",a', ":2: .*could be 1234 or 1.234"),
        ("t,text\nsoon,a", ":2: 'soon' in `t` is not a time"),
        ("t,text\n46091.3958333,a\n46091.3959722,b\n46091.3969907,c", ":2: .*count of days"),
        ("t,text\n1:75,a", ":2: .*not a time"),
        ("t,text\n5,a\n2026-03-10 09:00,b", ":3: .*an earlier time is an offset"),
        ("t,text\n01/02/2026 9:00,a\n02/02/2026 9:00,b", ":3: .*day or its month"),
        ("text,labels\na,他の車/相体位置", ":2: .*相体位置"),
        ("text,position\na,Manager", ":2: .*--column position="),
        ("text,important\na,perhaps", ":2: .*neither yes nor no"),
        ("text\n" + "a" * 200_000, ":2: .*limit of 131,072"),
        ("text,speaker\n,Kim", " holds no utterances"),
        ("", " holds no utterances"),
    ],
    ids=lambda value: value[:30],
)
def test_read_doubtful_table_is_refused(tmp_path, text, cause):
    with pytest.raises(CorpusError, match=f"a.csv{cause}"):
        read_corpus(write(tmp_path, "a.csv", text))


def test_read_workbook_times_as_they_are_shown(tmp_path):
    def typed_as_minutes(sheet):
        sheet["A2"].number_format = "h:mm"

    rows = [["time", "text"], [time(0, 13), 42], [time(0, 13), 1.1], [timedelta(hours=1, seconds=0.5), "c"]]
    assert reading(workbook(tmp_path, typed_as_minutes, a=rows), "t", "text") == [
        (13, "42"),
        (780, "1.1"),
        (3600.5, "c"),
    ]
    dated = [["time", "text"], [datetime(2026, 3, 10, 9), "a"], [datetime(2026, 3, 10, 9, 1), "b"]]
    assert reading(workbook(tmp_path, a=dated), "t") == [(0,), (60,)]


def test_read_workbook_with_merged_cells(tmp_path):
    def merge(sheet):
        sheet.merge_cells("A2:A4")
        sheet.merge_cells("B2:B3")

    rows = [["topic", "text", "label"], ["Cost", "a", "x"], [None, None, "y"], [None, "b"], [None, "c"]]
    assert reading(workbook(tmp_path, merge, a=rows), "topic", "text", "labels") == [
        ("Cost", "a", ("x", "y")),
        ("Cost", "b", None),
        (None, "c", None),
    ]


def test_read_workbook_has_a_session_for_each_table(tmp_path):
    def hide(sheet):
        sheet.sheet_state = "hidden"

    table = [["speaker", "text"], ["Kim", "a"]]
    path = workbook(tmp_path, hide, cover=[["Transcript"], ["March"]], one=table, two=table, old=table)
    assert [recording.name for recording in read_corpus(path)] == ["book one", "book two"]


def test_read_bad_workbook_names_the_cause(tmp_path):
    for sheets, cause in (
        ({"a": [["text"], ["=B1&B2"]]}, "a:A2: The formula has no saved value"),
        ({"a": [["notes"]], "b": [["t", "text"], ["soon", "a"]]}, "b:2: 'soon'"),
        ({"a": [["text"], {1001: "a"}]}, "limit of 1,000 columns"),
    ):
        with pytest.raises(CorpusError, match=cause):
            read_corpus(workbook(tmp_path, **sheets))


def test_read_table_gives_the_same_cells_for_every_format(tmp_path):
    rows = [["item", "score"], [], [" a, b ", 3]]
    paths = (
        workbook(tmp_path, a=rows),
        write(tmp_path, "a.csv", delimited(rows, ";")),
        write(tmp_path, "a.tsv", delimited(rows, "\t")),
    )
    assert [list(read_table(path)) for path in paths] == [[(1, ["item", "score"]), (3, ["a, b", "3"])]] * 3
    with pytest.raises(CorpusError, match=r"none\.csv"):
        read_table(tmp_path / "none.csv")


cells = st.text("ab森は \"',;\t|:=1", min_size=1, max_size=12).map(str.strip).filter(bool)


@given(
    turns=st.lists(st.tuples(st.integers(0, 9_000), cells, cells), min_size=1, max_size=6).map(sorted),
    order=st.permutations(range(4)),
    delimiter=st.sampled_from(",;\t"),
    title=st.sampled_from([[], [["Minutes, March; draft"], []]]),
)
def test_written_table_reads_back(tmp_path_factory, turns, order, delimiter, title):
    rows = [
        [row[column] for column in order] for row in [("Start", "話者", "TEXT", ""), *((*turn, "") for turn in turns)]
    ]
    assert reading(write(tmp_path_factory.mktemp("t"), "a.csv", delimited(title + rows, delimiter), "utf-16")) == turns


@given(milliseconds=st.integers(0, 10**8), mark=st.sampled_from(".,"))
def test_every_spelling_of_a_time_agrees(milliseconds, mark):
    seconds, fraction = divmod(milliseconds, 1000)
    tail = f"{seconds % 60:02}{mark}{fraction:03}"
    for cell in (
        f"{seconds}{mark}{fraction:03}0",
        f"{seconds // 60}:{tail}",
        f"{seconds // 3600}:{seconds // 60 % 60:02}:{tail}",
    ):
        assert Timeline([cell]).read(cell) == pytest.approx(milliseconds / 1000)


@given(rows=st.lists(st.lists(st.text('0129:.,-/ eTZ%"分²٣', max_size=9), min_size=5, max_size=5), max_size=3))
def test_any_cells_are_read_or_refused(tmp_path_factory, rows):
    for header in (["t", "end", "text", "id", "tags"], ["elapsed", "lap", "text", "labels", "important"]):
        with suppress(CorpusError):
            [recording] = read_corpus(write(tmp_path_factory.getbasetemp(), "any.csv", delimited([header, *rows])))
            assert recording.utterances()
