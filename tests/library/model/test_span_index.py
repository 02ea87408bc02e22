from hypothesis import given
from hypothesis import strategies as st

from vocalorg.library.model.span_index import SpanIndex
from vocalorg.timeline import Span

SPANS = st.builds(lambda start, length: Span(start, start + length), st.integers(0, 60), st.integers(0, 40))


@given(st.lists(SPANS), SPANS, st.integers(0, 2))
def test_the_index_finds_what_looking_at_every_span_finds(spans, asked, margin):
    near = [span for span in spans if span.start <= asked.end + margin and span.end >= asked.start - margin]

    assert SpanIndex(spans).overlapping(asked, margin=margin) == near
