import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.library.exchange.helpers import decisions, take, verdicts
from tests.library.exchange.logs import AWKWARD_TITLE, log_rows
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.exchange.formats.textgrid_syntax import (
    Interval,
    TextGrid,
    Tier,
    parse_textgrid,
    textgrid_text,
)


def textgrid(path, tiers, *, end=71, mode="normal", codec="utf-8"):
    """Write a TextGrid with another library than the product's."""
    grid = pympi.TextGrid(xmax=end)
    for name, intervals in tiers.items():
        tier = grid.add_tier(name)
        for interval in intervals:
            tier.add_interval(*interval)
    grid.to_file(path, codec=codec, mode=mode)
    return path


def test_pympi_reads_an_export(logged, side, out):
    logged.log.describe(logged.log.items(logged.snapshot().recording_at(side))[2], note="One line")
    exchange.export(logged, out / "log.TextGrid")

    grid = pympi.TextGrid(out / "log.TextGrid")

    tiers = {tier.name: [one for one in tier.get_intervals() if one[2]] for tier in grid.get_tiers()}
    assert grid.xmax == 71
    assert [interval[:2] for interval in tiers["Mary Doyle"]] == [(5, 24.52)]
    assert tiers["title"][1][2].replace('""', '"') == AWKWARD_TITLE
    assert tiers["Tom Munnelly"] == [(3.52, 5, "speech")]
    assert [interval[2] for interval in tiers["kind"]] == ["other", "speech", "song", "song", "song", "none"]


@pytest.mark.parametrize(("mode", "codec"), [("normal", "utf-16"), ("short", "utf-8")])
def test_a_persons_own_tiers_name_singers_but_a_linguists_do_not(fresh, side, out, mode, codec):
    tiers = {
        "Máire": [(5, 25, "Siúil a Rún"), (49, 69, "x")],
        "Tom": [(27, 47, "Tom"), (49, 69, "x")],
        "words": [(5, 6, "siúil")],
    }

    done = take(fresh, textgrid(out / "side.TextGrid", tiers, mode=mode, codec=codec))

    assert [row.says for row in done.rows if row.verdict == "skipped"] == ["the tier “words”"]
    assert log_rows(fresh, side) == [
        (5, 25, "song", "Siúil a Rún", "", ["Máire"]),
        (27, 47, "song", "", "", ["Tom"]),
        (49, 69, "song", "", "", ["Máire", "Tom"]),
    ]


def test_singers_and_notes_belong_to_the_titles_that_they_lie_in(fresh, side, out):
    tiers = {
        "Titles": [(5, 25, "One"), (27, 47, "Two")],
        "singer": [(6, 46, "Ann")],
        "comments": [(30, 31, "A cough")],
    }

    take(fresh, textgrid(out / "side.TextGrid", tiers))

    assert log_rows(fresh, side) == [
        (5, 25, "song", "One", "", ["Ann"]),
        (27, 47, "song", "Two", "A cough", ["Ann"]),
    ]


def test_singers_who_partly_overlap_are_held_back(fresh, out):
    path = textgrid(out / "side.TextGrid", {"Ann": [(5, 30, "x")], "Bob": [(25, 47, "x")]})

    assert verdicts(take(fresh, path)) == ["ambiguous", "ambiguous"]
    assert decisions(fresh) == {}


def test_a_textgrid_longer_than_its_namesake_is_not_about_it(fresh, out):
    with pytest.raises(VocalorgError, match=r"It is 5:00 long, but .* is 1:11"):
        take(fresh, textgrid(out / "side.TextGrid", {"Ann": [(5, 25, "x")]}, end=300))


def test_one_textgrid_cannot_hold_two_recordings(library, collection, out):
    library.tag("Ann", *collection.songs(0))

    with pytest.raises(VocalorgError, match="about one recording"):
        exchange.export(library, out / "all.TextGrid")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r")).map(lambda text: f'"{text}z'))
def test_any_label_comes_back_from_a_textgrid(label):
    text = textgrid_text(TextGrid(9, [Tier(label, [Interval(1e-3, 2.5, label)])]))

    (tier,) = parse_textgrid(text, "").tiers

    assert (tier.name, [(one.start, one.end, one.text) for one in tier.intervals]) == (
        label,
        [(1e-3, 2.5, label)],
    )


@given(st.integers(0, 400))
def test_a_textgrid_that_is_cut_short_is_refused(length):
    text = textgrid_text(TextGrid(9, [Tier("Ann", [Interval(1, 2, "One"), Interval(3, 9, "Two")])]))

    with pytest.raises(VocalorgError, match="side"):
        parse_textgrid(text[:length], "side")
