"""A recording saved in each kind of file that users bring."""

import csv
import json
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pysubs2

from streams.corpus import Recording
from streams.corpus.jsonl import format_row

SUFFIXES = (".jsonl", ".json", ".vtt", ".srt", ".ass", ".txt", ".docx", ".csv", ".xlsx")
_COLUMNS = ("start", "end", "speaker", "text")
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_transcript(recording: Recording, path: Path) -> Path:
    rows = [(said.t or 0, said.end or 0, said.speaker, said.text) for said in recording.utterances().values()]
    lines = [f"{speaker}: {text}" for _, _, speaker, text in rows]
    match path.suffix:
        case ".jsonl":
            fields = (line.fields(recording.name, recording.kind) for line in recording.lines)
            path.write_text("".join(map(format_row, fields)), encoding="utf-8")
        case ".json":
            segments = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
            path.write_text(json.dumps({"segments": segments}), encoding="utf-8")
        case ".txt":
            path.write_text("\n".join(lines), encoding="utf-8")
        case ".docx":
            body = "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in lines)
            with ZipFile(path, "w", ZIP_DEFLATED) as archive:
                archive.writestr(
                    "word/document.xml", f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
                )
        case ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([_COLUMNS, *rows])
        case ".xlsx":
            workbook = openpyxl.Workbook(write_only=True)
            sheet = workbook.create_sheet()
            for row in (_COLUMNS, *rows):
                sheet.append(row)
            workbook.save(path)
        case _:
            subtitles = pysubs2.SSAFile()
            subtitles.events = [  # At ten times the pace, since ASS stops at ten hours.
                pysubs2.SSAEvent(round(100 * start), round(100 * end), line)
                for (start, end, *_), line in zip(rows, lines, strict=True)
            ]
            subtitles.save(str(path))
    return path
