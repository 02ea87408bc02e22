import xml.etree.ElementTree as ET

import pytest
import xmlschema

from tests.library.exchange.helpers import decisions, take, verdicts
from tests.library.exchange.logs import AWKWARD_NOTE, AWKWARD_TITLE, log_rows, problems
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.exchange import Scope

PB = {"": "http://www.pbcore.org/PBCore/PBCoreNamespace.html"}
VIAF = "https://viaf.org/viaf/1?a=1&b=2"
CATALOGUE = """<?xml version="1.0" encoding="ISO-8859-1"?>
<pb:pbcoreDescriptionDocument xmlns:pb="http://www.pbcore.org/PBCore/PBCoreNamespace.html">
 <pb:pbcoreIdentifier source="Ours">T12</pb:pbcoreIdentifier>
 <pb:pbcoreInstantiation>
  <pb:instantiationIdentifier source="File">side.flac</pb:instantiationIdentifier>
  <pb:instantiationLocation>Vault 3</pb:instantiationLocation>
 </pb:pbcoreInstantiation>
 <pb:pbcorePart startTime="00:00:05" endTime="00:00:25.5">
  <pb:pbcoreTitle>Siúil a Rún</pb:pbcoreTitle>
  <pb:pbcoreContributor>
   <pb:contributor ref="https://viaf.org/viaf/2">Ann</pb:contributor>
   <pb:contributorRole>Singer</pb:contributorRole>
  </pb:pbcoreContributor>
  <pb:pbcoreContributor>
   <pb:contributor>Bob</pb:contributor><pb:contributorRole>Recordist</pb:contributorRole>
  </pb:pbcoreContributor>
 </pb:pbcorePart>
 <pb:pbcorePart startTime="00:00:27:12"><pb:pbcoreTitle>In frames</pb:pbcoreTitle></pb:pbcorePart>
</pb:pbcoreDescriptionDocument>
"""


def test_exports_are_valid_against_the_schema(shared, logged, library, collection, side, out):
    logged.singers.set_authority(logged.snapshot().known_singer("Mary Doyle"), VIAF)
    library.tag("Ann", *collection.songs(0)[:3])
    exchange.export(logged, out / "one.xml")
    exchange.export(library, out / "many.xml", scope=Scope(suggestions=True))

    schema = xmlschema.XMLSchema(shared / "standards" / "pbcore-2.1.xsd")

    for name in ("one.xml", "many.xml"):
        assert list(schema.iter_errors(out / name)) == []


def test_each_item_is_a_part_and_its_singers_have_their_authority_links(logged, fresh, out):
    logged.singers.set_authority(logged.snapshot().known_singer("Mary Doyle"), VIAF)
    exchange.export(logged, out / "log.xml")

    parts = ET.parse(out / "log.xml").findall("pbcorePart", PB)

    assert [part.get("partType") for part in parts] == ["other", "speech", "song", "song", "song"]
    assert (parts[2].get("startTime"), parts[2].get("endTime")) == ("00:00:05.000", "00:00:24.520")
    assert parts[2].findtext("pbcoreTitle", namespaces=PB) == AWKWARD_TITLE
    assert parts[2].findtext("pbcoreDescription", namespaces=PB) == AWKWARD_NOTE
    singer = parts[2].find("pbcoreContributor/contributor", PB)
    assert (singer.text, singer.get("ref"), singer.get("source")) == ("Mary Doyle", VIAF, "VIAF")
    take(fresh, out / "log.xml")
    assert fresh.snapshot().known_singer("Mary Doyle").authority == VIAF


def test_a_character_that_xml_cannot_hold_does_not_break_the_file(logged, side, out):
    logged.log.describe(logged.log.items(logged.snapshot().recording_at(side))[0], note="a\x01b\uffff")
    exchange.export(logged, out / "log.xml")

    note = ET.parse(out / "log.xml").findtext("pbcorePart/pbcoreDescription", namespaces=PB)

    assert note.replace("\ufffd", "") == "ab"


def test_another_catalogues_record_gives_its_timed_parts_and_only_its_singers(fresh, side, out):
    (out / "T12.xml").write_bytes(CATALOGUE.encode("latin-1"))

    done = take(fresh, out / "T12.xml")

    assert [verdict for verdict, _ in problems(done)] == ["invalid"]
    assert log_rows(fresh, side) == [(5, 25.5, "song", "Siúil a Rún", "", ["Ann"])]
    assert fresh.snapshot().known_singer("Ann").authority == "https://viaf.org/viaf/2"


def test_a_record_whose_files_are_different_recordings_is_ambiguous(library, out):
    text = CATALOGUE.replace("side.flac", "song 01.flac").replace("Vault 3", "song 02.flac")
    (out / "T12.xml").write_bytes(text.encode("latin-1"))

    assert set(verdicts(take(library, out / "T12.xml"))) == {"ambiguous", "invalid"}
    assert decisions(library) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html/>", "not PBCore"),
        (CATALOGUE[:400], "cannot be read as XML"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', "cannot be read as XML"),
    ],
)
def test_other_xml_is_refused(fresh, out, text, message):
    (out / "log.xml").write_text(text, "latin-1")

    with pytest.raises(VocalorgError, match=message):
        take(fresh, out / "log.xml")
