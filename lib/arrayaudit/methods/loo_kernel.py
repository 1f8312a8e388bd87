"""Compiled leave-one-out scoring of gene subsets. docs/kernel.md explains the method.

Each pair of classes is solved once, exactly, by an active-set method on the SVM dual. A sample is
then left out by sliding its coefficient to zero along the path of optimal solutions (Cauwenberghs
and Poggio, NIPS 2000), which takes a few pivots and no refit.

With f(x) = sum_j coef_j K(x_j, x) + bias and sum_j coef_j = 0, a solution is optimal when each
sample's residual f(x_j) - y_j is 0 if its coefficient is free, at least 0 if that is at its lower
bound, and at most 0 if it is at its upper one.

Samples must be sorted by class. Everything compiled together stays in this one file, as numba's
cache does not notice edits to a function that is called from another.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

# Margins are nudged apart by up to this much, so that ties cannot make the pivots cycle.
NUDGE = 1e-8
# A decision value this small is a tie, which libsvm gives to the later class.
TIE = 1e-6
OPTIMAL = 1e-10
SINGULAR = 1e-13
ROUNDING = 1e-11
# A slower coefficient moves only by rounding. On tied values it would leave and rejoin for ever.
STILL = 1e-10
PIVOTS_PER_SAMPLE = 200

# These functions allocate nothing, so they skip reference counting. Inlining them spares passing
# a dozen arrays at each call, which halves the time.
inner = register_jitable(
    error_model="numpy", fastmath={"contract", "reassoc", "nsz"}, _nrt=False, forceinline=True
)


class Pairs(NamedTuple):
    """One row per pair of classes, and a last row in which a sample is left out."""

    starts: np.ndarray  # where each class begins among the samples
    margin: np.ndarray  # 1, nudged, per sample
    coef: np.ndarray
    residual: np.ndarray
    side: np.ndarray  # +1 at the lower bound, -1 at the upper, 0 if free or ignored
    free: np.ndarray
    n_free: np.ndarray  # -1 until the pair is solved
    inverse: np.ndarray  # of the free samples' Gram matrix, bordered by ones in row and column 0
    bias: np.ndarray
    slack_bias: np.ndarray  # is the bias left open by the conditions above?
    rate: np.ndarray
    response: np.ndarray
    losses: np.ndarray
    played: np.ndarray


class Pair(NamedTuple):
    """A pair's samples are numbered from 0: the earlier class (y = +1), then the later one."""

    first: int
    n_first: int
    second: int
    size: int
    C: float
    most_free: int


@register_jitable
def _allocate(starts: np.ndarray, most_genes: int) -> Pairs:
    classes, samples = len(starts) - 1, starts[-1]
    rows = classes * (classes - 1) // 2 + 1
    largest = 0
    for label in range(classes):
        largest = max(largest, starts[label + 1] - starts[label])
    size = min(2 * largest, samples)
    border = min(size, most_genes + 1) + 1
    margin = np.empty(samples)
    for sample in range(samples):
        margin[sample] = 1 + NUDGE * ((sample + 1) ** 2 * 0.6180339887498949 % 1)
    return Pairs(
        starts,
        margin,
        np.empty((rows, size)),
        np.empty((rows, size)),
        np.empty((rows, size)),
        np.empty((rows, border), np.int64),
        np.empty(rows, np.int64),
        np.empty((rows, border, border)),
        np.empty(rows),
        np.empty(rows, np.bool_),
        np.empty(size),
        np.empty(border),
        np.empty(classes, np.int64),
        np.empty((classes, classes), np.bool_),
    )


@inner
def _sample(pair: Pair, j: int) -> int:
    return pair.first + j if j < pair.n_first else pair.second + j - pair.n_first


@inner
def _lower_bound(pair: Pair, j: int) -> float:
    return 0.0 if j < pair.n_first else -pair.C


@inner
def _add_kernel_row(total: np.ndarray, row: np.ndarray, weight: float, pair: Pair) -> None:
    earlier, later, rest = row[pair.first :], row[pair.second :], total[pair.n_first :]
    for j in range(pair.n_first):
        total[j] += weight * earlier[j]
    for j in range(pair.size - pair.n_first):
        rest[j] += weight * later[j]


@inner
def _respond(gram: np.ndarray, pairs: Pairs, slot: int, pair: Pair, j: int) -> float:
    """Set how the bias and free coefficients must move per unit of coef_j to stay optimal.

    Returns the rate at which j's own residual then moves: 0 if the free samples span j.
    """
    count, free, inverse = pairs.n_free[slot], pairs.free[slot], pairs.inverse[slot]
    response, row = pairs.response, gram[_sample(pair, j)]
    for b in range(count + 1):
        response[b] = -inverse[0, b]
    for a in range(count):
        weight, line = row[_sample(pair, free[a])], inverse[a + 1]
        for b in range(count + 1):
            response[b] -= weight * line[b]
    own = row[_sample(pair, j)]
    curvature, magnitude = own + response[0], own + abs(response[0])
    for a in range(count):
        term = response[a + 1] * row[_sample(pair, free[a])]
        curvature += term
        magnitude += abs(term)
    return curvature if curvature > SINGULAR * magnitude and count < pair.most_free else 0.0


@inner
def _set_free(gram: np.ndarray, pairs: Pairs, slot: int, pair: Pair, j: int, pivot: float) -> None:
    """Border the inverse with j. ``pivot`` and the response come from ``_respond`` on j."""
    count, inverse, response = pairs.n_free[slot], pairs.inverse[slot], pairs.response
    if count == 0:
        inverse[0, 0] = -gram[_sample(pair, j), _sample(pair, j)]
        inverse[0, 1] = inverse[1, 0] = 1.0
        inverse[1, 1] = 0.0
    else:
        reciprocal = 1 / pivot
        for a in range(count + 1):
            weight, line = response[a] * reciprocal, inverse[a]
            for b in range(count + 1):
                line[b] += weight * response[b]
            inverse[a, count + 1] = inverse[count + 1, a] = weight
        inverse[count + 1, count + 1] = reciprocal
    pairs.free[slot, count] = j
    pairs.n_free[slot] = count + 1
    pairs.side[slot, j] = 0.0


@inner
def _unset_free(pairs: Pairs, slot: int, position: int) -> None:
    count, inverse, gone = pairs.n_free[slot], pairs.inverse[slot], position + 1
    if count > 1:
        column = pairs.response
        for b in range(count + 1):
            column[b] = inverse[gone, b]
        reciprocal = 1 / column[gone]
        for a in range(count + 1):
            weight, line = column[a] * reciprocal, inverse[a]
            for b in range(count + 1):
                line[b] -= weight * column[b]
        for a in range(count + 1):
            inverse[gone, a] = inverse[count, a]
        for a in range(count + 1):
            inverse[a, gone] = inverse[a, count]
    pairs.free[slot, position] = pairs.free[slot, count - 1]
    pairs.n_free[slot] = count - 1


@inner
def _slide(
    gram: np.ndarray, pairs: Pairs, slot: int, pair: Pair, j: int, way: float, leaving: bool
) -> bool:
    """Move coef_j up or down (``way`` is +1 or -1) while the free samples stay on the margin.

    In training it stops when j meets its own condition. If j is ``leaving``, every other sample is
    kept optimal, and it stops when coef_j is 0, or sooner, returning False, once j is on the wrong
    side: its margin only falls from there.
    """
    coef, residual, side = pairs.coef[slot], pairs.residual[slot], pairs.side[slot]
    free, rate, response = pairs.free[slot], pairs.rate, pairs.response
    end = _lower_bound(pair, j) + (pair.C if way > 0 else 0.0)
    side[j], largest = 0.0, abs(coef[j])
    for _ in range(PIVOTS_PER_SAMPLE * pair.size):
        count = pairs.n_free[slot]
        if count == 0:  # nothing can balance a change in coef_j, so only the bias moves
            response[0], curvature, step = 1.0, 1.0, np.inf
        else:
            curvature, step = _respond(gram, pairs, slot, pair, j), abs(end - coef[j])
        arrives, bounded, joins = count > 0, -1, -1

        for a in range(count):
            speed = way * response[a + 1]
            bound = _lower_bound(pair, free[a]) + (pair.C if speed > 0 else 0.0)
            room = abs(bound - coef[free[a]])
            if room < step * abs(speed) and abs(speed) > STILL:
                step, arrives, bounded = room / abs(speed), False, a

        if curvature > 0:
            for k in range(pair.size):
                rate[k] = response[0]
            if count > 0:
                _add_kernel_row(rate, gram[_sample(pair, j)], 1.0, pair)
            for a in range(count):
                _add_kernel_row(rate, gram[_sample(pair, free[a])], response[a + 1], pair)
            if leaving:
                for k in range(pair.size):
                    room, speed = max(side[k] * residual[k], 0.0), -way * side[k] * rate[k]
                    if room < step * speed:
                        step, arrives, bounded, joins = room / speed, False, -1, k
            elif -way * residual[j] < step * curvature:
                step, arrives, bounded, joins = -way * residual[j] / curvature, False, -1, j
            for k in range(pair.size):
                residual[k] += way * step * rate[k]

        pairs.bias[slot] += way * step * response[0]
        for a in range(count):
            coef[free[a]] += way * step * response[a + 1]
        if count > 0:
            coef[j] += way * step

        if leaving and way * residual[j] > 1 + TIE:
            return False
        if arrives or (leaving and abs(coef[j]) <= ROUNDING * largest):
            coef[j], side[j] = end, -way
            return True
        if bounded >= 0:
            k, rising = free[bounded], way * response[bounded + 1] > 0
            coef[k] = _lower_bound(pair, k) + (pair.C if rising else 0.0)
            side[k] = -1.0 if rising else 1.0
            _unset_free(pairs, slot, bounded)
        elif joins == j:
            _set_free(gram, pairs, slot, pair, j, curvature)
            return True
        else:
            pivot = _respond(gram, pairs, slot, pair, joins) if count > 0 else 1.0
            if pivot > 0:
                _set_free(gram, pairs, slot, pair, joins, pivot)
            else:  # only rounding moved it: the free samples span it
                side[joins] = 0.0
    raise ArithmeticError("The pivots did not converge.")


@inner
def _bias_range(pairs: Pairs, slot: int, pair: Pair, without: int) -> tuple[float, float]:
    """How far down and up the bias can move. libsvm takes the middle of that range."""
    coef, residual = pairs.coef[slot], pairs.residual[slot]
    rounding = 0.0
    for k in range(pair.size):
        rounding = max(rounding, ROUNDING * abs(coef[k]))
    down, up = -np.inf, np.inf
    for k in range(pair.size):
        if k != without:
            height = coef[k] - _lower_bound(pair, k)
            if height < pair.C - rounding if k < pair.n_first else coef[k] < -rounding:
                down = max(down, -residual[k])
            if height > rounding:
                up = min(up, -residual[k])
    return down, up


@inner
def _solve(gram: np.ndarray, pairs: Pairs, slot: int, pair: Pair) -> None:
    residual, side = pairs.residual[slot], pairs.side[slot]
    for j in range(pair.size):
        pairs.coef[slot, j] = 0.0
        side[j] = 1.0 if j < pair.n_first else -1.0
        residual[j] = -side[j] * pairs.margin[_sample(pair, j)]
    pairs.n_free[slot], pairs.bias[slot] = 0, 0.0
    for _ in range(PIVOTS_PER_SAMPLE * pair.size):
        worst, violation = -1, -OPTIMAL
        for j in range(pair.size):
            if side[j] * residual[j] < violation:
                worst, violation = j, side[j] * residual[j]
        if worst < 0:
            down, up = _bias_range(pairs, slot, pair, -1)
            pairs.bias[slot] += (down + up) / 2
            pairs.slack_bias[slot] = up - down > OPTIMAL
            return
        _slide(gram, pairs, slot, pair, worst, side[worst], False)
    raise ArithmeticError("The pivots did not converge.")


@inner
def _decision_without(gram: np.ndarray, pairs: Pairs, slot: int, pair: Pair, j: int) -> float:
    """The pair's decision value at its own sample j, had j been left out (or one of its sign)."""
    y = 1.0 if j < pair.n_first else -1.0
    if (pair.n_first if y > 0 else pair.size - pair.n_first) == 1 or (
        y * pairs.residual[slot, j] < -1 - TIE and not pairs.slack_bias[slot]
    ):
        return -y
    if pairs.coef[slot, j] != 0:
        spare, count = len(pairs.n_free) - 1, pairs.n_free[slot]
        for k in range(pair.size):
            pairs.coef[spare, k] = pairs.coef[slot, k]
            pairs.residual[spare, k] = pairs.residual[slot, k]
            pairs.side[spare, k] = pairs.side[slot, k]
        for a in range(count + 1):
            pairs.free[spare, a] = pairs.free[slot, a]
            for b in range(count + 1):
                pairs.inverse[spare, a, b] = pairs.inverse[slot, a, b]
        pairs.n_free[spare] = count
        for a in range(count):
            if pairs.free[slot, a] == j:
                _unset_free(pairs, spare, a)
        if not _slide(gram, pairs, spare, pair, j, -y, True):
            return -y
        slot = spare
    elif not pairs.slack_bias[slot]:
        return y
    down, up = _bias_range(pairs, slot, pair, j)
    return pairs.residual[slot, j] + y + (down + up) / 2


@inner
def _duel(gram: np.ndarray, pairs: Pairs, C: float, genes: int, a: int, b: int, left: int) -> int:
    """Which of classes a < b loses the vote on sample ``left``, when that is left out."""
    starts, slot = pairs.starts, b * (b - 1) // 2 + a
    n_first = starts[a + 1] - starts[a]
    pair = Pair(starts[a], n_first, starts[b], n_first + starts[b + 1] - starts[b], C, genes + 1)
    if pairs.n_free[slot] < 0:
        _solve(gram, pairs, slot, pair)
    if starts[a] <= left < starts[a + 1]:
        decision = _decision_without(gram, pairs, slot, pair, left - starts[a])
    elif starts[b] <= left < starts[b + 1]:
        decision = _decision_without(gram, pairs, slot, pair, left - starts[b] + n_first)
    else:
        decision = pairs.bias[slot]
        for j in range(pair.size):
            decision += pairs.coef[slot, j] * gram[left, _sample(pair, j)]
    return b if decision > TIE else a


@inner
def _svm_label(gram: np.ndarray, pairs: Pairs, C: float, genes: int, left: int, own: int) -> int:
    """The class with most votes (ties go to the earliest), playing only the duels that matter."""
    losses, played, classes = pairs.losses, pairs.played, len(pairs.losses)
    for a in range(classes):
        losses[a] = 0
        for b in range(classes):
            played[a, b] = a == b
    leader = own
    while True:
        beaten = False
        for rival in range(classes):
            if not played[leader, rival]:
                played[leader, rival] = played[rival, leader] = True
                loser = _duel(gram, pairs, C, genes, min(leader, rival), max(leader, rival), left)
                losses[loser] += 1
                if loser == leader:
                    beaten = True
                    break
        best = 0
        for a in range(classes):
            if losses[a] < losses[best]:
                best = a
        if best == leader and not beaten:
            return leader
        leader = best


@inner
def _nearest_label(gram: np.ndarray, labels: np.ndarray, left: int) -> int:
    nearest, least = 0, np.inf
    for other in range(len(labels)):
        distance = gram[other, other] - 2 * gram[left, other]
        if distance < least and other != left:
            nearest, least = other, distance
    return labels[nearest]


# With a signature, numba compiles (or loads) these on import, so that no fold's time includes it.
@njit("(Array(f8, 2, 'A', readonly=True), Array(i8, 1, 'A', readonly=True))", cache=True)
def sort_by_class(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    """The samples' order, and in it their class numbers, each class's start, and genes x samples.

    NumPy's calls for this would take as long as scoring a small subset does.
    """
    order = np.argsort(y, kind="mergesort")
    labels, starts, classes = np.empty(len(y), np.int64), np.zeros(len(y) + 1, np.int64), 0
    for place, sample in enumerate(order):
        if place == 0 or y[sample] != y[order[place - 1]]:
            classes += 1
        labels[place], starts[classes] = classes - 1, place + 1
    profiles = np.empty((X.shape[1], len(y)))
    for gene in range(len(profiles)):
        # Centring changes neither classifier, and keeps precision in the Gram matrix.
        mean = X[:, gene].mean()
        if not np.isfinite(mean):
            raise ValueError("X contains NaN or infinity.")
        for place, sample in enumerate(order):
            profiles[gene, place] = X[sample, gene] - mean
    return order, labels, starts[: classes + 1], profiles


@njit(
    "(f8[:, ::1], f8[:, ::1], i8[::1], i8[::1], i8[:, ::1], i8[::1], i8[::1], f8, b1)", cache=True
)
def leave_one_out(
    profiles: np.ndarray,
    gram: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    subsets: np.ndarray,
    most_errors: np.ndarray,
    hardest_first: np.ndarray,
    C: float,
    nearest_neighbour: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each subset's count of leave-one-out errors, and its predicted labels.

    ``profiles`` is genes x samples, and each row of ``subsets`` lists genes, padded with -1.
    ``gram`` is work space or, if ``profiles`` has no rows, the Gram matrix of a single subset.
    A subset is given up at one error more than its ``most_errors``. So that this happens early,
    samples are tried in the order ``hardest_first``, which is updated in place.
    """
    samples = len(labels)
    pairs = _allocate(starts, subsets.shape[1])
    chosen = np.empty((min(subsets.shape[1], len(profiles)), samples))
    errors = np.zeros(len(subsets), np.int64)
    predicted = np.empty((len(subsets), samples), np.int64)
    for s in range(len(subsets)):
        genes = subsets.shape[1]
        if len(profiles):
            genes = 0
            for gene in subsets[s]:
                if gene >= 0:
                    for sample in range(samples):
                        chosen[genes, sample] = profiles[gene, sample]
                    genes += 1
            np.dot(chosen[:genes].T, chosen[:genes], gram)
        for slot in range(len(pairs.n_free)):
            pairs.n_free[slot] = -1
        for turn in range(samples):
            left = hardest_first[turn]
            if nearest_neighbour:
                predicted[s, left] = _nearest_label(gram, labels, left)
            else:
                predicted[s, left] = _svm_label(gram, pairs, C, genes, left, labels[left])
            if predicted[s, left] != labels[left]:
                hardest_first[turn], hardest_first[turn // 2] = hardest_first[turn // 2], left
                errors[s] += 1
                if errors[s] > most_errors[s]:
                    break
    return errors, predicted
