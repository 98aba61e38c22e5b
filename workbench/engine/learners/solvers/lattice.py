"""Viterbi and forward-backward over sentences, and the updates of the two learners that use them.

A path scores each token's own score for its label, plus `pairs[previous, label]`, plus `joined[feature,
previous, label]` for the token's joined features. Row K of those is the sentence's start, and column K of
`pairs` is its end. An impossible pair has FORBIDDEN added.
"""

import math
from typing import TypeAlias

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, score_row, update_row

FORBIDDEN = -1e9
# A label this far behind is given this much chance all the same, so that no sum vanishes.
_FURTHEST = 80.0
# The mask of impossible pairs, `pairs`, `joined`, and by token the bounds and ids of its joined features.
Links: TypeAlias = tuple[Array, Array, Array, Array, Array]


@kernel
def _steps(links: Links, row: int, exponential: bool, out: Array) -> None:
    """The score of each step into one token."""
    mask, pairs, joined, bounds, ids = links
    for before in range(out.shape[0]):
        for label in range(out.shape[1]):
            value = mask[before, label] + pairs[before, label]
            for at in range(bounds[row], bounds[row + 1]):
                value += joined[ids[at], before, label]
            out[before, label] = math.exp(min(value, _FURTHEST)) if exponential else value


@kernel
def _viterbi(own: Array, first: int, links: Links, steps: Array, best: Array, path: Array) -> None:
    """`own` is one sentence's tokens by labels. `best` gets the best score of a path up to each."""
    (length, labels), varies = own.shape, len(links[2]) > 0
    for t in range(length):
        if varies or t == 0:
            _steps(links, first + t, False, steps)
        for label in range(labels):
            best[t, label] = -np.inf if t else steps[labels, label]
        for before in range(labels if t else 0):
            so_far = best[t - 1, before]
            for label in range(labels):
                value = so_far + steps[before, label]
                best[t, label] = value if value > best[t, label] else best[t, label]
        for label in range(labels):
            best[t, label] += own[t, label]
    for t in range(length - 1, -1, -1):
        if varies and t + 1 < length:
            _steps(links, first + t + 1, False, steps)
        most = -np.inf
        for label in range(labels):
            value = best[t, label] + (
                steps[label, path[t + 1]] if t + 1 < length else links[0][label, labels]
            )
            if value > most:
                most, path[t] = value, label


@kernel
def _add_best_ahead(own: Array, first: int, links: Links, steps: Array, best: Array, ahead: Array) -> None:
    """Turns `best` into the best score of a whole path through each label."""
    length, labels = own.shape
    for t in range(length - 1, -1, -1):
        if len(links[2]) and t + 1 < length:
            _steps(links, first + t + 1, False, steps)
        for label in range(labels):
            most = -np.inf if t + 1 < length else links[0][label, labels]
            for after in range(labels if t + 1 < length else 0):
                most = max(most, steps[label, after] + own[t + 1, after] + ahead[t + 1, after])
            ahead[t, label] = most
            best[t, label] += most


@kernel
def _forward_backward(
    own: Array, first: int, links: Links, steps: Array, forward: Array, backward: Array
) -> float:
    """Returns ln Z. The marginals are forward × backward; `own` becomes what the pairs' marginals need."""
    (length, labels), varies, log_z = own.shape, len(links[2]) > 0, 0.0
    for t in range(length):
        if varies or t == 0:
            _steps(links, first + t, True, steps)
        most = -np.inf
        for label in range(labels):
            most = max(most, own[t, label])
            forward[t, label] = 0.0 if t else steps[labels, label]
        for before in range(labels if t else 0):
            so_far = forward[t - 1, before]
            for label in range(labels):
                forward[t, label] += so_far * steps[before, label]
        total = 0.0
        for label in range(labels):
            ending = links[0][label, labels] if t + 1 == length else 0.0
            own[t, label] = math.exp(max(own[t, label] - most, -_FURTHEST) + ending)
            forward[t, label] *= own[t, label]
            total += forward[t, label]
        total = max(total, 1e-300)
        log_z += most + math.log(total)
        for label in range(labels):
            forward[t, label] /= total
            own[t, label] /= total
    for t in range(length - 1, -1, -1):
        if varies and t + 1 < length:
            _steps(links, first + t + 1, True, steps)
        for label in range(labels):
            total = 0.0 if t + 1 < length else 1.0
            for after in range(labels if t + 1 < length else 0):
                total += steps[label, after] * own[t + 1, after]
            backward[t, label] = total
        for label in range(labels):
            own[t, label] *= backward[t, label]
    return log_z


@kernel
def decode(own: Array, bounds: Array, links: Links, summed: bool, path: Array, through: Array) -> float:
    """The best paths. `through` gets each label's best path score, or if `summed` its marginal.

    Returns the sum of ln Z, if `summed`. It spoils `own`.
    """
    steps, log_z = np.empty((own.shape[1] + 1, own.shape[1])), 0.0
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        mine, scores, other = own[first:last], through[first:last], np.empty((last - first, own.shape[1]))
        _viterbi(mine, first, links, steps, scores, path[first:last])
        if summed:
            log_z += _forward_backward(mine, first, links, steps, scores, other)
            for t in range(last - first):
                for label in range(own.shape[1]):
                    scores[t, label] *= other[t, label]
        else:
            _add_best_ahead(mine, first, links, steps, scores, other)
    return log_z


@kernel
def _own_scores(X: Sparse, first: int, table: Array, scratch: Array, own: Array) -> None:
    for t in range(len(own)):
        score_row(X, first + t, table, scratch)
        for label in range(own.shape[1]):
            own[t, label] = scratch[label]


@kernel
def _add_step(
    pairs: Array, joined: Array, links: Links, row: int, before: int, label: int, amount: float
) -> None:
    pairs[before, label] += amount
    for at in range(links[3][row], links[3][row + 1]):
        joined[links[4][at], before, label] += amount


@kernel
def perceptron_steps(
    order: Array, bare: Array, seen: int, bounds: Array, X: Sparse, without: Sparse, y: Array, links: Links,
    table: Array, history: Array, pairs_history: Array, joined_history: Array,
) -> int:  # fmt: skip
    """Returns the tokens that were wrong. A `bare` sentence is read from `without`."""
    labels, mistakes = len(links[1]) - 1, 0
    steps, step = np.empty((labels + 1, labels)), np.zeros(table.shape[1], np.float32)
    scratch = np.zeros(table.shape[1], np.float32)
    for sentence in order:
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        rows = without if bare[sentence] else X
        own, best, path = np.empty((length, labels)), np.empty((length, labels)), np.zeros(length, np.int32)
        _own_scores(rows, first, table, scratch, own)
        _viterbi(own, first, links, steps, best, path)
        for t in range(length):
            row, guess = first + t, path[t]
            before, guessed_before = (y[row - 1], path[t - 1]) if t else (labels, labels)
            if guess != y[row]:
                mistakes += 1
                step[y[row]], step[guess] = 1, -1
                update_row(rows, row, table, step, 1.0)
                step[y[row]], step[guess] = seen, -seen
                update_row(rows, row, history, step, 1.0)
                step[y[row]] = step[guess] = 0
            if guess != y[row] or guessed_before != before:
                _add_step(links[1], links[2], links, row, before, y[row], 1.0)
                _add_step(links[1], links[2], links, row, guessed_before, guess, -1.0)
                _add_step(pairs_history, joined_history, links, row, before, y[row], 1.0 * seen)
                _add_step(pairs_history, joined_history, links, row, guessed_before, guess, -1.0 * seen)
        seen += 1
    return mistakes


@kernel
def crf_steps(
    order: Array, bare: Array, rate: float, bounds: Array, X: Sparse, without: Sparse, y: Array, links: Links,
    table: Array, costs: Array,
) -> None:  # fmt: skip
    """A step up each sentence's log probability: observed less expected. `costs` is true by guessed label."""
    labels, varies = len(links[1]) - 1, len(links[2]) > 0
    steps, step = np.empty((labels + 1, labels)), np.zeros(table.shape[1], np.float32)
    for sentence in order:
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        rows = without if bare[sentence] else X
        own, forward, backward = (
            np.empty((length, labels)),
            np.empty((length, labels)),
            np.empty((length, labels)),
        )
        _own_scores(rows, first, table, step, own)
        for t in range(length):
            for label in range(labels):
                own[t, label] += costs[y[first + t], label]
        _forward_backward(own, first, links, steps, forward, backward)
        # A long sentence's steps add up, and would overshoot.
        size = rate * min(1.0, 200 / length)
        changes = np.zeros((length if varies else 1, labels + 1, labels))
        for t in range(length):
            row, change = first + t, changes[t if varies else 0]
            if varies:
                _steps(links, row, True, steps)
            for before in range(0 if t else labels, labels if t else labels + 1):
                so_far = size * (forward[t - 1, before] if t else 1.0)
                for label in range(labels):
                    change[before, label] -= so_far * steps[before, label] * own[t, label]
            change[y[row - 1] if t else labels, y[row]] += size
            if forward[t, y[row]] * backward[t, y[row]] < 1 - 1e-4:
                for label in range(labels):
                    step[label] = size * ((label == y[row]) - forward[t, label] * backward[t, label])
                for label in range(labels, len(step)):
                    step[label] = 0
                update_row(rows, row, table, step, 1.0)
        for t in range(len(changes)):
            for before in range(labels + 1):
                for label in range(labels):
                    _add_step(links[1], links[2], links, first + t, before, label, changes[t, before, label])


@kernel
def shrink(weights: Array, factor: float, amount: float) -> None:
    """What a penalty does to flat weights: L2 multiplies them, and L1 moves each an amount towards 0."""
    for at in range(len(weights)):
        size = abs(weights[at]) * factor - amount
        weights[at] = math.copysign(size, weights[at]) if size > 0 else 0
