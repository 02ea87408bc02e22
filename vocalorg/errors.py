"""The errors that vocalorg explains to its user."""


class VocalorgError(Exception):
    """The base class of every expected failure. Its message names the file, the cause and what to do."""


class UnreadableAudioError(VocalorgError):
    """The file holds no audio that can be decoded. Trying again helps only once it has changed."""


class ReadError(VocalorgError):
    """The file could not be read to its end, or changed meanwhile. Trying again may help."""


class SpeakerModelError(VocalorgError):
    """The speaker model is damaged, or missing where it is needed. No recording is at fault."""


class CancelledError(VocalorgError):
    """The user stopped the work."""
