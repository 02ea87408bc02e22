from tests.half_track import half_track


def test_a_half_track_tape_is_named_and_asked_about_by_channel(vocalorg, collection):
    tape = half_track(collection.folder / "tape.flac")
    vocalorg("tag", "Ann", *collection.songs(0))
    vocalorg("tag", "Bea", *collection.songs(1))

    (answer,) = vocalorg("identify", tape)
    voices = {voice["channel"]: voice["candidates"][0]["singer"] for voice in [answer, *answer["parts"]]}
    assert voices == {"left": "Ann", "right": "Bea"}
    assert "tape.flac, right channel:" in vocalorg.text("segments", tape)
    assert "--channel" in vocalorg.error("tag", "Cat", tape, "--at", 10)
    vocalorg("tag", "Cat", tape, "--at", 10, "--channel", "right")
    vocalorg("tag", "Dot", tape, "--channel", "left")
    (listed,) = vocalorg("list", "--singer", "Cat")
    assert (listed["singers"], listed["channels"], listed["details"]["channels"]) == (
        ["Dot", "Cat"],
        "apart",
        2,
    )


def test_a_transfer_is_corrected_analysed_again_and_undone(vocalorg, collection):
    tape = half_track(collection.folder / "tape.flac")

    (row,) = vocalorg("transfer", tape, "--channels", "left", "--speed", "-2.5%")

    assert row == {"path": str(tape), "channels": "left", "channels_chosen": True, "speed": 0.975, "parts": 1}
    assert "not a speed" in vocalorg.error("transfer", tape, "--speed", "quick")
    vocalorg("undo")
    vocalorg("undo")
    assert "apart, as found" in vocalorg.text("transfer", tape)
