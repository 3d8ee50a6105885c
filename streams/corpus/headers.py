"""Which column of a table holds which field."""

import re
from collections.abc import Mapping, Sequence

from streams.corpus.numerals import folded
from streams.errors import CorpusError

# Headings after a `|` are vague, and count only where no column has one from before it.
_HEADINGS = {
    "text": "text transcript transcription utterance utterances speech sentence commentary dialogue caption subtitle "
    "発話 発言 発言内容 発話内容 発話と発話タグ 発話文 テキスト 本文 書き起こし 文字起こし 実況 実況内容 "
    "実況文 セリフ 台詞 字幕 | content message comment 内容 コメント",
    "speaker": "speaker speakername speakerid #id 話者 話者名 話者id 発言者 発言者名 発話者 話し手 実況者 "
    "| name who participant 名前 氏名 参加者",
    "t": "t start starttime begin begintime onset 開始 開始時間 開始時刻 開始秒 発話開始 発話時刻 発言時刻 "
    "| time timestamp timecode datetime seconds elapsedtime 時刻 時間 日時 秒 経過時間 タイムスタンプ タイムコード",
    "end": "end endtime stop stoptime 終了 終了時間 終了時刻 終了秒 発話終了",
    "topic": "topic topictag 必須 必須タグ トピック 話題 議題 | agenda subject テーマ",
    "tags": "tags tag 追加 追加タグ タグ",
    "labels": "labels label ラベル 発話ラベル 正解ラベル",
    "important": "important 重要 重要文 重要発話",
    "id": "id utteranceid 発話id",
    "session": "session sessionid セッション | race meeting レース 会議 会議名",
    "kind": "kind",
    "viewpoint": "viewpoint 視点 | view perspective",
    "elapsed": "elapsed 経過率 進行率",
    "position": "position 順位",
    "lap": "lap 周回 ラップ",
    "laps": "laps totallaps 総周回数",
    "gap_ahead": "gapahead",
    "gap_behind": "gapbehind",
    "event": "event イベント",
}
FIELDS = tuple(_HEADINGS)
LISTS = ("labels", "tags")
"""Fields that may spread over several columns, such as ラベル1 and ラベル2."""

_KNOWN = {
    heading: (field, rank)
    for field, headings in _HEADINGS.items()
    for rank, group in enumerate(headings.split("|"))
    for heading in group.split()
}
_UNITS = {
    **dict.fromkeys("s sec secs second seconds 秒".split(), 1.0),
    **dict.fromkeys("ms msec millis milliseconds ミリ秒".split(), 0.001),
    **dict.fromkeys("min mins minutes 分".split(), 60.0),
    **dict.fromkeys("h hours h:mm hh:mm 時:分".split(), 3600.0),
}
_SUFFIX = re.compile(rf" ?[(\[]([^()\[\]]*)[)\]]$|[ _]({'|'.join(_UNITS)})$")
_LONGEST = 60


def unit_of(heading: str) -> float | None:
    """The seconds in the unit that a heading such as `start (ms)`, or just `ms`, names."""
    name = folded(heading[:_LONGEST])
    suffix = _SUFFIX.search(name)
    return _UNITS.get(suffix[1] or suffix[2] if suffix else name)


class Headers:
    """Recognises header rows. `named` gives fields their columns: a heading, a number from 1, or "" for none."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self._named: dict[str, str] = {}
        for name, heading in named.items():
            if not (known := _recognise(name)):
                raise CorpusError(f"There is no field {name!r} to name a column for: choose from {', '.join(FIELDS)}.")
            self._named[known[0]] = folded(heading)

    @property
    def optional(self) -> bool:
        """Whether the text's column is known without a header."""
        return self._named.get("text", "").isdecimal()

    def rate(self, cells: Sequence[str]) -> tuple[int, int]:
        """A header has a column for the text. The more it names, the less likely it is to be a title."""
        fields = self._candidates(cells, numbered=False)
        is_header = "text" in fields or (self.optional and any(map(_recognise, cells)))
        return (max(len(fields), 1), sum(map(bool, cells))) if is_header else (0, 0)

    def find(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The index of the header among a table's first rows."""
        ratings = [self.rate(cells) for cells in rows]
        fields, width = max(ratings, default=(0, 0))
        if not fields:
            return None
        index = ratings.index((fields, width))
        # One known word below rows just as wide is something that was said, and they are not its title.
        if fields == 1 and any(sum(map(bool, cells)) >= max(width, 2) for cells in rows[:index]):
            return None
        return index

    def columns(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Each field's columns. Raises `ValueError` if one is missing or in doubt."""
        found = self._candidates(cells, numbered=True)
        for field, heading in self._named.items():
            if heading and field not in found:
                raise ValueError(f"No column is headed {heading!r}.")
        for field, columns in found.items():
            if len(columns) > 1 and field not in LISTS:
                rivals = " and ".join(f"{column + 1} ({cells[column]})" for column in columns[:2])
                raise ValueError(f"Columns {rivals} could both be `{field}`: choose with --column {field}=NUMBER.")
        return found

    def _candidates(self, cells: Sequence[str], numbered: bool) -> dict[str, list[int]]:
        chosen = {}
        for field, heading in self._named.items():
            if heading.isdecimal() and int(heading) > 0:
                chosen[field] = [int(heading) - 1] if numbered else []
            elif heading:
                chosen[field] = [column for column, cell in enumerate(cells) if folded(cell) == heading]
        taken = {column for columns in chosen.values() for column in columns}
        ranked: dict[str, dict[int, list[int]]] = {}
        for column, cell in enumerate(cells):
            if column not in taken and (known := _recognise(cell)) and known[0] not in self._named:
                ranked.setdefault(known[0], {}).setdefault(known[1], []).append(column)
        recognised = {field: ranks[min(ranks)] for field, ranks in ranked.items()}
        return recognised | {field: columns for field, columns in chosen.items() if columns}


def _recognise(cell: str) -> tuple[str, int] | None:
    if not 0 < len(cell) <= _LONGEST:
        return None
    key = re.sub(r"[\s_.*:-]", "", _SUFFIX.sub("", folded(cell)))
    numbered = _KNOWN.get(key.rstrip("0123456789"))
    return _KNOWN.get(key) or (numbered if numbered and numbered[0] in LISTS else None)
