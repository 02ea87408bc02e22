"""Which files a scan looks at, and how it tells cheaply that one has changed."""

import os

from vocalorg.audio.source import AnyPath, SourceFile, Stamp

__all__ = ["AnyPath", "Stamp", "extension", "is_audio_name", "is_housekeeping", "stamp", "why_unsupported"]

_SOUND = """
    8svx aa3 aac ac3 adts afc aif aifc aiff alac amb amr ape at3 au awb bw64 bwf caf dff dsf dss dts dtshd
    eac3 ec3 fla flac gsm m1a m2a m4a m4b m4r mka mlp mp+ mp1 mp2 mp3 mpa mpc mpga mpp nist oga ogg oma opus
    paf qcp ra rf64 shn snd sph spx tak thd tta voc vqf w64 wav wave weba wma wv
"""
_VIDEO = """
    3g2 3ga 3gp 3gpp asf avi dif divx dv f4a f4v flv m2t m2ts m4v mkv mov mp4 mpeg mpg mts mxf oggtheora ogm
    ogv ogx qt rm rmvb ts vob vro webm wmv wtv
"""
_UNSUPPORTED = {
    "it holds notes (MIDI or a tracker's), not recorded sound; render it as WAV to include it": (
        "mid midi kar rmi xm s3m"
    ),
    "vocalorg cannot decode this format; convert it to WAV or FLAC with the program that made it": (
        "ofr ofs la pac sd2 ds2 dvf msv"
    ),
    "it is copy-protected; use an unprotected copy": "m4p aa aax",
    "it has no header to give its sample rate; import it in an audio editor and save it as WAV": "pcm",
    "it only points to sound that is kept elsewhere; add the sound itself": "cda ram",
}
_REASONS = {suffix: reason for reason, suffixes in _UNSUPPORTED.items() for suffix in suffixes.split()}
_EXTENSIONS = frozenset([*_SOUND.split(), *_VIDEO.split(), *_REASONS])

_HOUSEKEEPING = frozenset(
    {
        *("$recycle.bin", "recycler", "system volume information", "lost+found", ".git"),
        *("__macosx", ".appledouble", ".appledb", ".appledesktop", "network trash folder"),
        *(".trash", ".trashes", ".spotlight-v100", ".fseventsd", ".temporaryitems"),
        *("@eadir", "#recycle", "@recycle", ".recycle", "@recently-snapshot", ".streams"),
        *("#snapshot", ".snapshot", ".snapshots", "~snapshot", ".zfs", ".stversions", ".dropbox.cache"),
    }
)
_HOUSEKEEPING_PREFIXES = ("._", ".trash-", ".@__", ".documentrevisions-")


def extension(name: AnyPath) -> str:
    """Return a file name's extension, in lower case and without the dot."""
    _, dot, suffix = os.fspath(name).rpartition(".")
    return suffix.strip().lower() if dot else ""


def is_audio_name(name: AnyPath) -> bool:
    """Whether a person would expect sound in this file, even if all we can do is say why there is none."""
    return extension(name) in _EXTENSIONS


def why_unsupported(name: AnyPath) -> str | None:
    """Return the reason and remedy if the extension is that of an undecodable format, or else None."""
    return _REASONS.get(extension(name))


def is_housekeeping(name: AnyPath) -> bool:
    """Whether a file or folder of this name belongs to the system and not to the collection."""
    lowered = os.fspath(name).lower()
    return lowered in _HOUSEKEEPING or lowered.startswith(_HOUSEKEEPING_PREFIXES)


def stamp(path: AnyPath) -> Stamp:
    """Read a file's stamp. Raises `ReadError`, or `UnreadableAudioError` if it is no ordinary file."""
    with SourceFile(path) as source:
        source.verify()
        return source.stamp
