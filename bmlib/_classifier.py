"""A deterministic Boltzmann machine as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._support import checks
from ._support.checks import Array, Bits, Units
from ._support.doubts import quietly
from ._support.limits import need_memory
from .cases import Cases
from .mean_field import MeanField
from .network import Network
from .rule import Rule
from .run import Run
from .training import train, whole_runs_only

_STEPS, _LEAST_EPOCHS, _SOFTEN = 250, 10, 0.2  # for up to ten classes
_JUDGES, _BATCH = 2000, 2**22  # about the most rows that wait; the units that settle at once


class BoltzmannClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A layered network with an output for each class, trained by eq. 4.1.

    Each feature is scaled so that its training values run from 0 to 1, and later values are
    clipped to that range. Wild training values, more than ten times as far from the middle nine
    tenths of a feature's distinct values as those are wide, are brought in to one width beyond the
    others: they stay apart, and do not squeeze the rest. Sparse features are made dense.

    The rule is `Rule.robust`, centred, with targets of 0.2 and 0.8. With more than ten classes,
    the 0.2 and `loop_decay` shrink in proportion. A fifth of the rows join only for the last fifth
    of the epochs, so that they can first show how sure the network has a right to be.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int
        The number of units in each hidden layer.
    epochs : int, optional
        By default, enough for 250 steps and for 25 to each class, and at least 10.
    batch_size : int
    rate : float
        The learning rate at the start.
    loop_decay : float
        The decay of the weights that can build barriers; see `Rule`.
    random_state : int, RandomState or None

    Attributes
    ----------
    network_ : Network
        The trained network. Its inputs are the scaled features and its outputs the classes.
    scaler_ : MinMaxScaler
    temperature_ : float
        That at which `predict_proba` reads the free energies.
    classes_ : ndarray
    history_ : dict
        As in `Run`.

    Examples
    --------
    >>> model = bm.BoltzmannClassifier(random_state=0)
    >>> model.fit([[10], [20], [80], [90]], ["low", "low", "high", "high"]).predict([[15], [99]])
    array(['low', 'high'], dtype='<U4')
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (64,),
        *,
        epochs: int | None = None,
        batch_size: int = 64,
        rate: float = 0.1,
        loop_decay: float = 0.2,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.epochs = epochs
        self.batch_size = batch_size
        self.rate = rate
        self.loop_decay = loop_decay
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the labels `y` of the rows of `X`. If that fails, the classifier is as it was.

        Returns
        -------
        BoltzmannClassifier
            This classifier, fitted.
        """
        before = dict(vars(self))
        try:
            self._fit(*validate_data(self, X, y, dtype=np.float64, accept_sparse="csr"))
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def _fit(self, X: Any, labels: Any) -> None:
        features = _dense(X)
        check_classification_targets(labels)
        hidden = [
            checks.count("each of hidden_layer_sizes", size)
            for size in np.atleast_1d(self.hidden_layer_sizes).tolist()
        ]
        classes, which = np.unique(labels, return_inverse=True)
        answers, crowd = which[:, None] == np.arange(len(classes)), _crowding(len(classes))
        batches = -(-len(labels) // checks.count("batch_size", self.batch_size))
        enough = max(_LEAST_EPOCHS, int(np.ceil(_STEPS * crowd / batches)))
        epochs = enough if self.epochs is None else checks.count("epochs", self.epochs)
        rule = Rule.robust(self.rate).replace(
            centre=True, soften=_SOFTEN / crowd, loop_decay=self.loop_decay
        )
        rule, seed = rule.replace(loop_decay=rule.loop_decay / crowd), self.random_state
        rng = np.random.default_rng(
            None if seed is None else check_random_state(seed).randint(2**31)
        )

        scaler = MinMaxScaler(clip=True).set_output(transform="default")
        scaler.fit(np.transpose([_usual_range(column) for column in features.T]))
        inputs, waiting = scaler.transform(features), _one_in_five(which, rng) & (epochs >= 5)
        judges = waiting if waiting.any() else ~waiting
        method = MeanField(tol=2e-2, max_sweeps=10)  # rough is enough

        def taught(past: Network | Run, rows: Any, planned: int, now: int) -> tuple[Run, Array]:
            cases, begun = Cases(inputs[rows], answers[rows]), count(1)
            teach = partial(train, batch_size=self.batch_size, until=lambda _: next(begun) > now)
            with whole_runs_only():
                run = quietly(teach, past, cases, method, planned, rule, rng, progress=False)
            return run, _free_energies(run.network, inputs[judges])

        net, late = Network.layered([inputs.shape[1], *hidden, len(classes)], rng), epochs // 5
        run, f = taught(net, ~waiting, epochs, epochs - late)
        # Platt's targets: n right answers are no proof that the next will be right.
        truth = (len(f) * answers[judges] + 1 / len(classes)) / (len(f) + 1)
        sure = _sureness(f, _best(lambda t: -np.vdot(truth, log_softmax(-f / t, axis=1))))
        run, f = taught(run, slice(None), late, late)
        self.temperature_ = _best(lambda t: abs(_sureness(f, t) - sure))
        self.classes_, self.scaler_ = classes, scaler
        self.network_, self.history_ = run.network, run.history

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's share of exp(-F / T), where F is the free energy with it clamped.

        That is the paper's reading of P-, at the calibrated ``temperature_``.

        Returns
        -------
        ndarray, shape (rows, classes)
            The columns are in the order of ``classes_``.
        """
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, dtype=np.float64, accept_sparse="csr")
        f = _free_energies(self.network_, self.scaler_.transform(_dense(table)))
        return np.asarray(softmax(-f / self.temperature_, axis=1))

    def predict(self, X: ArrayLike) -> Any:
        """Return, for each row of `X`, the most probable class.

        Returns
        -------
        ndarray, shape (rows,)
            Labels, from among those given to `fit`.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _dense(table: Any) -> Any:
    if isinstance(table, np.ndarray):
        return table
    need_memory("X, made dense,", 8 * table.shape[0] * table.shape[1], "use fewer rows or columns")
    return table.toarray()


def _usual_range(column: Array) -> Array:
    """Return the least and greatest values, with wild ones brought in."""
    values = np.unique(column)
    if len(values) <= 3:
        return values[[0, -1]]
    trim = -(-len(values) // 20)
    low, high = values[trim], values[-1 - trim]
    tame = values[(values >= low - 10 * (high - low)) & (values <= high + 10 * (high - low))]
    return np.asarray(values[[0, -1]].clip(2 * tame[0] - tame[-1], 2 * tame[-1] - tame[0]))


def _crowding(classes: int) -> float:
    return max(1, classes / 10)


def _one_in_five(which: Units, rng: np.random.Generator) -> Bits:
    """Pick a fifth of each class, or fewer of very many rows, and none of a class of under five."""
    every, picked = max(5, len(which) // _JUDGES), np.zeros(len(which), bool)
    for label in np.unique(which):
        picked[rng.permutation(np.flatnonzero(which == label))[every - 1 :: every]] = True
    return picked


def _free_energies(net: Network, inputs: Array) -> Array:
    """Return F, shape (rows, classes), with the outputs clamped to each class in turn."""
    soften, method = _SOFTEN / _crowding(len(net.outputs)), MeanField(tol=1e-6)
    targets = np.where(np.eye(len(net.outputs)), 1 - soften, soften)
    at_once = max(1, _BATCH // (net.size * len(targets)))
    clamps = (
        net.clamp(rows.repeat(len(targets), axis=0), np.tile(targets, (len(rows), 1)))
        for rows in np.split(inputs, range(at_once, len(inputs), at_once))
    )
    found = [method.run(net, clamp).free_energy for clamp in clamps]
    return np.concatenate(found).reshape(len(inputs), -1)


def _sureness(f: Array, t: float) -> float:
    """The mean probability of the likeliest class."""
    return float(softmax(-f / t, axis=1).max(axis=1).mean())


def _best(loss: Callable[[float], Any]) -> float:
    """Return the temperature with the least `loss`."""
    return float(np.exp(minimize_scalar(lambda x: loss(np.exp(x)), bounds=(-6, 6)).x))
