"""`vocalorg demo`."""

from pathlib import Path

import click

from vocalorg.cli import add, cluster, query
from vocalorg.cli.call import PATH, Call, command


@command()
@click.argument("folder", required=False, type=PATH)
def demo(call: Call, folder: Path | None) -> None:
    """Try vocalorg on synthetic songs.

    It makes a few dozen short songs by synthetic singers, in FOLDER if given, clusters them, and asks who
    sings a clip. They go in a library of their own unless you give --library.
    """
    from vocalorg.demo import CLIP_NAME, write_demo
    from vocalorg.library import Library
    from vocalorg.library.model.paths import demo_folder

    folder = (folder or demo_folder()).absolute()
    with call.progress() as control:
        songs = write_demo(folder)
        with Library(call.given_library or demo_folder() / "library") as library:
            added = library.add(songs, control=control)
            grouping = library.clusters.find(control=control)
            answer = query.row_of(query.findings_of(library, library.search.probe(folder / CLIP_NAME), top=5))
    opening = f'vocalorg --library "{library.folder}"' if call.given_library else "vocalorg --demo"
    call.answer(
        {"synthetic": True, "collection": str(songs), "library": str(library.folder)}
        | {"parts": cluster.rows(grouping), "query": answer},
        [
            *add.described(added, grouping.snapshot),
            "",
            *cluster.described(grouping),
            "",
            *query.described([answer]),
            "",
            f"These songs are synthetic, and far easier than real ones. To hear and name them: {opening}",
        ],
    )
