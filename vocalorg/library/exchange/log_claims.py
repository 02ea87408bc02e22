"""The claims by which an imported file gives an item of a log."""

from collections.abc import Sequence

from vocalorg.library.exchange.claims import Claim, SingerRef
from vocalorg.library.model.log import ItemKind, tidy_text
from vocalorg.library.model.records import Kind, Recording, State
from vocalorg.timeline import Span


def item_claims(
    recording: Recording,
    span: Span,
    kind: ItemKind | None = None,
    *,
    title: str = "",
    note: str = "",
    singers: Sequence[SingerRef] = (),
    line: int = 0,
) -> list[Claim]:
    """Return the claims that make a span an item. An empty title or note leaves the library's as it is.

    With no `kind`, an item that the library has there keeps its kind, and a new one is a song.
    """
    said: list[tuple[Kind, str, SingerRef | None]] = [
        (text_kind, tidy_text(text_kind, text), None)
        for text_kind, text in [(Kind.TITLE, title), (Kind.NOTE, note)]
        if text.strip()
    ]
    said += [(Kind.SINGER, State.IMPORTED, singer) for singer in singers]
    claims = [
        Claim.about(recording, span, about, value, line=line, singer=singer, pin=True)
        for about, value, singer in said
    ]
    if kind or not claims:
        claims.insert(0, Claim.about(recording, span, Kind.PART, kind.pin_value if kind else "", line=line))
    return claims
