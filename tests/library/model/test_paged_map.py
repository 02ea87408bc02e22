from hypothesis import given
from hypothesis import strategies as st

from vocalorg.library.model.paged_map import PagedMap

KEYS = st.integers(0, 1000) | st.text(max_size=1)


@given(st.lists(st.tuples(st.dictionaries(KEYS, st.integers()), st.lists(KEYS)), max_size=6))
def test_each_version_equals_a_dictionary_and_is_unchanged_by_later_ones(steps):
    versions = [(PagedMap(), {})]
    for new, gone in steps:
        paged, plain = versions[-1]
        gone = [*gone, *list(plain)[::3]]
        versions.append((paged.updated(new, gone), {k: v for k, v in plain.items() if k not in gone} | new))

    for paged, plain in versions:
        assert (dict(paged.items()), len(paged)) == (plain, len(plain))
        assert [paged[key] for key in paged] == list(paged.values())
        assert None not in paged


def test_ids_that_are_added_in_order_stay_in_order():
    paged = PagedMap().updated(dict.fromkeys(range(600))).updated({3: 1, 600: 1}, [5])

    assert list(paged) == [key for key in range(601) if key != 5]
