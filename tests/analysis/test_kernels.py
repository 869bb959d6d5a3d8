import numpy as np
import pytest

from khive_desktop.analysis import kernels
from khive_desktop.analysis.compiled import compiled


def curve_order(xy):
    keys = np.empty(len(xy), np.int64)
    compiled(kernels.hilbert_keys)(xy, float(xy.min()), float(np.ptp(xy)) + 1, keys)
    return np.sort(keys).astype(np.int32)


def test_the_curve_steps_only_between_adjacent_squares():
    xy = np.indices((16, 16), np.float32).reshape(2, -1).T.copy()
    assert (np.abs(np.diff(xy[curve_order(xy)], axis=0)).sum(1) == 1).all()


@pytest.mark.parametrize("n", [2, 17, 1000])
def test_the_tree_agrees_with_the_sum_over_all_pairs(n):
    random = np.random.default_rng(0)
    xy, charge = random.normal(0, 30, (n, 2)).astype(np.float32), random.uniform(1, 3, n).astype(np.float32)
    order, first_leaf = curve_order(xy), 21
    bodies = np.ascontiguousarray(np.column_stack([xy, charge])[order].T)
    cells, force = np.zeros((first_leaf + 64, 4), np.float32), np.empty((n, 3), np.float32)
    compiled(kernels.summarise)(bodies, cells, first_leaf)
    acting = np.zeros((3, n + kernels.VECTOR), np.float32)
    compiled(kernels.repel)(bodies, cells, first_leaf, np.float32(0), order, acting, force)
    apart = xy[:, None] - xy
    exact = (apart * (np.outer(charge, charge) / ((apart**2).sum(2) + 0.01))[..., None]).sum(1)
    assert np.linalg.norm(force[:, :2] - exact) < 0.08 * np.linalg.norm(exact)


def test_a_kernel_with_nowhere_to_be_cached_still_compiles():
    scope = {}
    exec(compile("def double(x): return 2 * x", "no-such-file.py", "exec"), scope)
    assert compiled(scope["double"])(21) == 42
