import numpy as np

from khive_desktop.model.graph import ViewState
from khive_desktop.model.steps import Author
from khive_desktop.store import arrays
from khive_desktop.store.log_index import index_of


async def test_saving_a_pan_writes_a_few_pages_and_not_every_place(lasting_log, registry, store_path):
    store = registry.runtime.store
    count = 50_000
    places = np.arange(count) * 8, np.random.default_rng(0).random((count, 2), np.float32), np.zeros(count, np.uint8)
    frames = []
    for camera in ([0, 0, 1], [12.53125, -7.25, 1.5]):
        state = ViewState(*places, {"camera": camera})
        await store.write(Author("test"), lambda tx, state=state: arrays.write_view_state(tx, arrays.OVERVIEW, state))
        frames.append(index_of(store_path).frames)
    assert 0 < frames[1] - frames[0] < 5 < frames[0]
    saved = await store.read(lambda reader: arrays.read_view_state(reader, arrays.OVERVIEW))
    assert saved.settings == {"camera": camera}
    assert np.array_equal(saved.xy, state.xy)
