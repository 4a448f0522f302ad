"""Ludo in Chromium, by clicks alone."""

import re

import pytest

from tests.page.test_pieces import first, play_out, table_of
from tests.processes import EXAMPLES


@pytest.mark.slow
def test_ludo_is_played_to_its_end_by_clicking_tokens(serve, visit):
    ann, others = table_of(serve, visit, EXAMPLES / "ludo.py", "Bob", "tokens=1")
    ann.on_a_phone()

    def click_token(state):
        ann.click(re.compile("^red A, "))

    end = play_out(ann, others, click_token, first, ("", 0))
    ann.status_is("You won!" if end["winners"] == [0] else "Bob won.")
    assert end["reason"] == "finished"
    ann.is_usable("ludo-end")
