import numpy as np


def derivatives(function, at, step=1e-6):
    """Central differences of a function, shaped as its result followed by its argument."""
    nudges = step * np.eye(at.size).reshape(-1, *at.shape)
    columns = np.stack(
        [(function(at + nudge) - function(at - nudge)) / (2 * step) for nudge in nudges], axis=-1
    )
    return columns.reshape(columns.shape[:-1] + at.shape)
