import numpy as np
import pytest

from khive_desktop.model.graph import Coded, Texts


@pytest.mark.parametrize("repeats", [1, 100], ids=["searched", "looked up in a table"])
def test_rows_are_located_and_other_seqs_are_not(repeats):
    texts = Texts(np.array([801, 809, 2001]), Coded.of("abc"))
    wanted = [2001, 0, 800, 801, 802, 809, 2002, 2**62]
    assert texts.locate(wanted * repeats).tolist() == [2, -1, -1, 0, -1, 1, -1, -1] * repeats
