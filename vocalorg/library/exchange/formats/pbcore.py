"""PBCore 2.1: a description of each recording, with a part for each item and its singers as contributors."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import Path

from vocalorg.audio.transfer import SIDE_NAMES, programme_called
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.log_export import LoggedItem, Logs, RecordingLog
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.formats.marked_names import id_mark
from vocalorg.library.exchange.importing.claims import ImportRequest, Source, Verdict
from vocalorg.library.exchange.importing.log_import import KINDS, LogReader, WrittenItem
from vocalorg.library.exchange.importing.match_recordings import (
    FileRef,
    NoMatch,
    RecordingFinder,
    fits_several,
)
from vocalorg.library.exchange.importing.text_files import read_bytes, read_text
from vocalorg.library.exchange.importing.times import seconds
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Location, Recording, Singer

NAMESPACE = "http://www.pbcore.org/PBCore/PBCoreNamespace.html"
HASH_SOURCE, ITEM_SOURCE, ARCHIVE_SOURCE = "vocalorg content hash", "vocalorg item", "Local identifier"
SINGER_ROLE, SUGGESTED_ROLE = "Vocalist", "Vocalist (suggested)"
CHANNEL, DRAFT, REMOVED = "Channel", "Draft", "No item"
"""The types of our annotations. The first two are on a part, and the last is on a recording."""

_DESCRIPTION, _COLLECTION = "pbcoreDescriptionDocument", "pbcoreCollection"
_SINGING_ROLES = re.compile(r"(?:lead |solo )?(?:vocalist|vocals?|singer|performer|artist)", re.I)
_AUTHORITIES = {"viaf.org": "VIAF", "isni.org": "ISNI", "wikidata.org": "Wikidata"}
_AUTHORITIES |= {"musicbrainz.org": "MusicBrainz"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_pbcore(request: ExportRequest) -> Exported:
    """Write the description of one recording, or a collection of the descriptions of several."""
    logs = Logs(request)
    chosen = logs.all()
    with request.target.writing() as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        if len(chosen) == 1:
            stream.write(_xml(_description(request, chosen[0], xmlns=NAMESPACE), level=0))
        else:
            stream.write(f'<{_COLLECTION} xmlns="{NAMESPACE}">\n')
            for log in watched(chosen, request.control, "Writing descriptions"):
                stream.write(_xml(_description(request, log), level=1))
            stream.write(f"</{_COLLECTION}>\n")
    return logs.exported(len(chosen), "description")


def _xml(element: ET.Element, *, level: int) -> str:
    """Return an element as indented text. A character that XML cannot hold becomes U+FFFD."""
    ET.indent(element, level=level)
    text = _NOT_IN_XML.sub("\ufffd", ET.tostring(element, encoding="unicode")).replace("\r", "&#13;")
    return f"{'  ' * level}{text}\n"


def _add(parent: ET.Element, tag: str, text: str = "", **attributes: str) -> ET.Element:
    element = ET.SubElement(parent, tag, {name: value for name, value in attributes.items() if value})
    element.text = text
    return element


def _add_stated(parent: ET.Element, tag: str, value: str | int | None, **attributes: str) -> None:
    if value not in (None, ""):
        _add(parent, tag, str(value), **attributes)


def _description(request: ExportRequest, log: RecordingLog, **attributes: str) -> ET.Element:
    recording, snapshot = log.recording, request.snapshot
    asset = ET.Element(_DESCRIPTION, attributes)
    _add_stated(asset, "pbcoreIdentifier", recording.identifier, source=ARCHIVE_SOURCE)
    _add(asset, "pbcoreIdentifier", recording.content_hash, source=HASH_SOURCE)
    _add(asset, "pbcoreTitle", recording.tags.title or Path(readable(recording.path)).stem)
    _add(asset, "pbcoreDescription", recording.tags.description)
    for singer in log.singers:
        _add_contributor(asset, singer, SINGER_ROLE)
    for path in recording.paths:
        _add_instantiation(asset, recording, snapshot.locations_by_path[path])
    for span in log.removed:
        text = f"{_time(span.start)} {_time(span.end)} {SIDE_NAMES.get(span.programme, '')}"
        _add(asset, "pbcoreAnnotation", text.strip(), annotationType=REMOVED)
    for number, item in enumerate(log.items, 1):
        _add_part(asset, log, item, number)
    return asset


def _add_contributor(parent: ET.Element, singer: Singer, role: str) -> None:
    contributor = _add(parent, "pbcoreContributor")
    authority = next((name for host, name in _AUTHORITIES.items() if host in singer.authority), "")
    name = singer.name or singer.label
    _add(contributor, "contributor", name, source=authority, ref=singer.authority, annotation=id_mark(singer))
    _add(contributor, "contributorRole", role)


def _add_instantiation(asset: ET.Element, recording: Recording, location: Location) -> None:
    path, details = readable(location.path), location.details
    file = _add(asset, "pbcoreInstantiation")
    _add(file, "instantiationIdentifier", Path(path).name, source="File name")
    if details:
        _add_stated(file, "instantiationDate", details.originated.replace(" ", "T"), dateType="created")
        _add_stated(file, "instantiationStandard", details.format)
    _add(file, "instantiationLocation", path)
    _add(file, "instantiationDuration", _time(recording.duration))
    if details:
        channels = details.channels and f"{details.channels} channel{'s' if details.channels > 1 else ''}"
        _add_stated(file, "instantiationChannelConfiguration", channels)
        track = _add(file, "instantiationEssenceTrack")
        _add(track, "essenceTrackType", "Audio")
        _add_stated(track, "essenceTrackEncoding", details.codec)
        _add_stated(track, "essenceTrackSamplingRate", details.rate, unitsOfMeasure="Hz")
        _add_stated(track, "essenceTrackBitDepth", details.depth)
        _add_stated(file, "instantiationAnnotation", details.originator, annotationType="Originator")
        _add_stated(file, "instantiationAnnotation", details.coding_history, annotationType="Coding history")


def _add_part(asset: ET.Element, log: RecordingLog, item: LoggedItem, number: int) -> None:
    part = _add(asset, "pbcorePart", startTime=_time(item.start), endTime=_time(item.end), partType=item.kind)
    _add(part, "pbcoreIdentifier", f"{log.recording.content_hash}-{number}", source=ITEM_SOURCE)
    _add(part, "pbcoreTitle", item.title)
    _add(part, "pbcoreDescription", item.note)
    for singers, role in ((item.singers, SINGER_ROLE), (item.suggested, SUGGESTED_ROLE)):
        for singer in singers:
            _add_contributor(part, singer, role)
    _add_stated(part, "pbcoreAnnotation", SIDE_NAMES.get(item.programme), annotationType=CHANNEL)
    if item.draft:
        _add(part, "pbcoreAnnotation", "Found by machine, and not yet checked.", annotationType=DRAFT)


def _time(time: float) -> str:
    whole, thousandths = divmod(round(time * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{thousandths:03}"


def read_pbcore(request: ImportRequest) -> Source:
    """Read the timed parts of each description as items, and the contributors who sing as singers."""
    reader = LogReader(request)
    finder = RecordingFinder(reader.snapshot, str(request.path.absolute().parent))
    for number, asset in enumerate(_descriptions(request)):
        request.control.checkpoint()
        if reader.recording and number:
            raise VocalorgError(
                f"{readable(request.path)} describes several recordings. Import it without naming one."
            )
        references = _references(asset)
        found = reader.recording or _agreed(reader, [finder.find(one) for one in references])
        _read_description(reader, asset, found, references[0].shown if references else "")
    return reader.source()


def _descriptions(request: ImportRequest) -> Iterator[ET.Element]:
    """Yield each description, with the namespaces taken off its tags, and then let go of its content."""
    path, shown = request.path, readable(request.path)
    stream = StringIO(read_text(path, request.encoding)) if request.encoding else BytesIO(read_bytes(path))
    found = False
    try:
        for _, element in ET.iterparse(stream):
            element.tag = element.tag.rpartition("}")[2]
            if element.tag == _DESCRIPTION:
                found = True
                yield element
                element.clear()
    except (ET.ParseError, ValueError, LookupError) as error:
        raise VocalorgError(
            f"{shown} cannot be read as XML: {error}. Mend it, or name its encoding."
        ) from error
    if not found:
        raise VocalorgError(f"{shown} has no {_DESCRIPTION}, so it is not PBCore. Choose another file.")


def _text(element: ET.Element) -> str:
    return "".join(element.itertext()).strip()


def _texts(parent: ET.Element, path: str) -> list[str]:
    return list(filter(None, map(_text, parent.iterfind(path))))


def _references(asset: ET.Element) -> list[FileRef]:
    """Return each thing in a description that could say which recording it is about."""
    if hashes := _texts(asset, f"pbcoreIdentifier[@source='{HASH_SOURCE}']"):
        location = asset.findtext("pbcoreInstantiation/instantiationLocation", "")
        return [FileRef(location, content_hash=hashes[0])]
    paths = _texts(asset, "pbcoreInstantiation/instantiationIdentifier")
    paths += _texts(asset, "pbcoreInstantiation/instantiationLocation")
    return [*map(FileRef, paths), *(FileRef(identifier=one) for one in _texts(asset, "pbcoreIdentifier"))]


def _agreed(reader: LogReader, answers: list[Recording | NoMatch]) -> Recording | NoMatch:
    """Return the recording that a description's references find, unless they find different ones."""
    found = [answer for answer in answers if isinstance(answer, Recording)]
    for other in found:
        if not reader.companions.interchangeable(found[0].id, other.id):
            return fits_several([found[0].path, other.path])
    doubts = [one for one in answers if isinstance(one, NoMatch) and one.verdict is Verdict.AMBIGUOUS]
    return next(iter([*found, *doubts, *answers]), NoMatch(Verdict.INVALID, "It names no file."))


def _read_description(reader: LogReader, asset: ET.Element, found: Recording | NoMatch, file: str) -> None:
    items = []
    for part in asset.iter("pbcorePart"):
        title = next(iter(_texts(part, "pbcoreTitle")), "")
        if part.find("pbcorePart[@startTime]") is not None:
            reader.leave(0, Verdict.SKIPPED, title, "Its own parts are read in its place.", file=file)
        elif not part.get("startTime"):
            reader.leave(0, Verdict.SKIPPED, title, "It has no start time.", file=file)
        else:
            try:
                items.append(_item(reader, part, title))
            except ValueError as error:
                reader.leave(0, Verdict.INVALID, title, str(error), file=file)
    for text in _texts(asset, f"pbcoreAnnotation[@annotationType='{REMOVED}']"):
        try:
            items.append(_removed(text))
        except ValueError as error:
            reader.leave(0, Verdict.INVALID, f"{REMOVED} {text}", str(error), file=file)
    reader.add(found, items, file=file)
    in_parts = {name_key(name) for part in asset.iter("pbcorePart") for name in _contributors(reader, part)}
    elsewhere = [name for name in _contributors(reader, asset) if name_key(name) not in in_parts]
    reader.add_somewhere(found, elsewhere, file=file)


def _removed(text: str) -> WrittenItem:
    start, end, channel, *_ = [*text.split(), "", ""]
    return WrittenItem(
        start=seconds(start, decimal_comma=True),
        end=seconds(end, decimal_comma=True),
        programme=programme_called(channel),
        removed=True,
    )


def _item(reader: LogReader, part: ET.Element, title: str) -> WrittenItem:
    start, end = part.get("startTime", "").strip(), part.get("endTime", "").strip()
    notes = {note.get("annotationType"): _text(note) for note in part.iterfind("pbcoreAnnotation")}
    suggested = part.iterfind(f"pbcoreContributor[contributorRole='{SUGGESTED_ROLE}']")
    return WrittenItem(
        start=seconds(start, decimal_comma=True),
        end=seconds(end, decimal_comma=True) if end else None,
        kind=KINDS.get(part.get("partType", "").casefold()),
        title=title,
        note="\n".join(_texts(part, "pbcoreDescription")),
        singers=_contributors(reader, part),
        suggested=[contributor.findtext("contributor", "") for contributor in suggested],
        draft=DRAFT in notes,
        programme=programme_called(notes.get(CHANNEL, "")),
    )


def _contributors(reader: LogReader, parent: ET.Element) -> list[str]:
    """Return the contributors who sing, as marked names, and tell the reader of their authority links."""
    names = []
    for contributor in parent.iterfind("pbcoreContributor"):
        name = contributor.find("contributor")
        if name is not None and any(map(_SINGING_ROLES.fullmatch, _texts(contributor, "contributorRole"))):
            mark = name.get("annotation", "")
            names.append(f"{_text(name)} [{mark}]" if re.fullmatch(r"(id|voice) \S+", mark) else _text(name))
            reader.link(names[-1], name.get("ref", "").strip())
    return names
