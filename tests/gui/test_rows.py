import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.gui.browser.listing import folded, natural
from vocalorg.gui.widgets.row_model import steady_order

KEYS = st.lists(st.integers(0, 30), unique=True)


@given(KEYS, KEYS)
def test_rows_on_show_keep_their_order_and_newcomers_come_last(shown, wanted):
    order = steady_order(np.array(shown, int), np.array(wanted, int))

    kept, new = [key for key in shown if key in wanted], [key for key in wanted if key not in shown]
    assert [wanted[n] for n in order] == kept + new


def test_titles_sort_as_people_count_and_match_whatever_their_case_and_accents():
    assert sorted(["tape 10", "Éan", "Tape 9", "Fonn"], key=natural) == ["Éan", "Fonn", "Tape 9", "tape 10"]
    assert folded("SEÁN") == folded("Sea\u0301n") == folded("sean")
