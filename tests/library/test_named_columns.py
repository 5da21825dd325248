"""A DataFrame's columns are matched to the network's labels by name."""

import numpy as np
import pytest

import bmlib as bm

from .support import close, random_net

pd = pytest.importorskip("pandas")

NET = random_net(0, 6, [0, 1], [3, 4, 5]).replace(labels=list("abhxyz"))
RNG, EXACT = np.random.default_rng(0), bm.Exact()
X = pd.DataFrame(RNG.integers(2, size=(30, 2)), columns=list("ab"))
Y = pd.DataFrame(RNG.integers(2, size=(30, 3)), columns=list("xyz"))
SEEN = pd.DataFrame(RNG.random((30, 3)) < 0.8, columns=list("xyz"))
STATES = pd.concat([X, X.a.rename("h"), Y], axis=1)


def cases(order):
    return bm.Cases(order(X), order(Y), observed=order(SEEN[list("yxz")]))


USES = {
    "divergence": lambda order: bm.divergence(NET, cases(order), EXACT),
    "some cases": lambda order: bm.log_probability(NET, cases(order)[:5], EXACT),
    "gradient": lambda order: bm.gradient(NET, cases(order), bm.MeanField()).parameters,
    "train": lambda order: bm.train(NET, cases(order), EXACT, 2).network.parameters,
    "fit": lambda order: bm.fit(NET, cases(order), EXACT, penalty=1).network.weights,
    "predict": lambda order: bm.predict(NET, order(X), EXACT),
    "one row": lambda order: bm.predict(NET, order(X).iloc[2], EXACT),
    "clamp": lambda order: EXACT.run(NET, NET.clamp(order(X), order(Y))).means,
    "energy": lambda order: NET.energy(order(STATES)),
    "compare": lambda order: bm.gradients.compare(NET, bm.Cases(order(X), order(Y))).true,
}


@pytest.mark.parametrize("use", USES.values(), ids=list(USES))
def test_the_order_of_the_columns_makes_no_difference(use):
    plain = use(lambda table: table)
    close(use(lambda table: table.iloc[:, ::-1]), plain)


def test_names_give_what_positions_do():
    plain = bm.Cases(X.to_numpy(), Y.to_numpy(), observed=SEEN.to_numpy())
    close(
        bm.divergence(NET, cases(lambda t: t.iloc[:, ::-1]), EXACT),
        bm.divergence(NET, plain, EXACT),
    )


@pytest.mark.parametrize("use", USES.values(), ids=list(USES))
def test_other_names_are_refused(use):
    with pytest.raises(ValueError, match=r"lacks the columns \['a'\] and has \['A'\]"):
        use(lambda table: table.rename(columns={"a": "A"}))


def test_a_label_may_say_more_than_its_column_if_the_order_is_the_same():
    net = NET.replace(labels=[*"abh", *(f"kind is {name}" for name in "xyz")])
    close(bm.divergence(net, bm.Cases(X, Y), EXACT), bm.divergence(NET, bm.Cases(X, Y), EXACT))
    with pytest.raises(ValueError, match="lacks the columns"):
        bm.divergence(net, bm.Cases(X, Y[list("zyx")]), EXACT)


@pytest.mark.parametrize("kind", ["Int64", "boolean", "Float64"])
def test_nullable_columns_say_what_is_missing(kind):
    found = bm.Cases(X.astype(kind), Y.astype(kind).where(SEEN))
    close(found.observed * 1, SEEN.to_numpy() * 1)
    close(found.targets[found.observed], Y.to_numpy()[found.observed])
    close(found.inputs, X.to_numpy())
