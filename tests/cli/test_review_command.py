def test_a_collection_is_finished_by_answering_the_top_question(vocalorg, collection):
    truth = {str(song): f"Singer {singer}" for singer in range(3) for song in collection.songs(singer)}
    (first,) = vocalorg("review", "--top", 1)
    assert (first["question"], first["candidates"]) == ("Who is this?", [])

    vocalorg("tag", truth[first["path"]], first["path"], "--at", first["sample"])

    easiest = vocalorg("review")[-1]
    assert easiest["question"] == f"Is this {truth[first['path']]}?" and easiest["start"] < easiest["end"]
    assert easiest["candidates"][0]["strength"] in ("strong", "possible")
    assert "1 heard, 0 unheard, 11 unnamed" in vocalorg.text("review")
    for singer in range(3):
        vocalorg("tag", f"Singer {singer}", *collection.songs(singer))
    assert vocalorg("review") == []


def test_a_spot_check_is_drawn_answered_and_reported(vocalorg, library):
    assert "no unheard names" in vocalorg.error("review", "--spot-check", 3)
    library.name(library.snapshot().parts, "Everybody", heard=False)

    drawn = vocalorg("review", "--spot-check", 3)
    vocalorg("tag", "Somebody else", drawn[0]["path"])

    left = vocalorg("review", "--left")
    assert (left["heard"], left["unheard"], left["spot_check"]["rate"]) == (1, 11, 1)
    assert [row["path"] for row in vocalorg("review", "--only", "spot-check")] == [
        r["path"] for r in drawn[1:]
    ]
