"""Failures that a user can put right. Each reads as one sentence that names the cause."""


class Failure(Exception):
    """Base of every failure that commands print without a traceback."""


class BrokerError(Failure):
    """The broker, or the service behind it, cannot be reached."""


class CorpusError(Failure):
    """A recording cannot be read, or lacks what the job needs."""


class JournalError(Failure):
    """The state folder cannot be opened or written."""


class ModelError(Failure):
    """A model is missing, damaged or of the wrong kind."""


class DownloadError(ModelError):
    """A pretrained model is not on this machine, and cannot be fetched."""
