from vocalorg.gui.actions import Command


def test_reading_every_file_again_brings_back_what_the_files_say(library, collection, start):
    library.scan()
    with library._store.catalogue.writing() as db:
        db.execute("UPDATE recordings SET artist = 'Out of date'")
    user = start(library.folder)

    user.menu(Command.REREAD)

    user.wait(lambda: not any(recording.tags.artist for recording in library.snapshot().recordings.values()))
