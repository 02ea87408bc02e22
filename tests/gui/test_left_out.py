def test_the_files_that_were_left_out_are_listed_with_the_reason(user, library, collection):
    (collection.folder / "cover.jpg").touch()
    user.press("F5")

    user.click(f"{len(library.snapshot().left_out)} left out")

    listed = dict(zip(user.cells(user.dialog.rows, 0), user.cells(user.dialog.rows, 2)))
    assert listed["cover.jpg"] == "It is a picture."
