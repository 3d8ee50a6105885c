"""A file's reading, in a form that is short to compare."""

from streams.corpus import read_corpus


def write(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def reading(path, *fields, **options):
    [recording] = read_corpus(path, **options)
    rows = [line.fields(recording.name, recording.kind) for line in recording.lines]
    return [tuple(row.get(field) for field in fields or ("t", "speaker", "text")) for row in rows]
