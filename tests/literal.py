"""Each encoder's equation, for one descriptor x and words d (K, D), as slowly as it is written."""

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm


def distances(x, d):
    return np.array([np.sqrt(((x - word) ** 2).sum()) for word in d])


def vq(x, d):
    return 1.0 * (np.arange(len(d)) == distances(x, d).argmin())


def sa(x, d, beta=1.0):
    weights = np.exp(-beta * distances(x, d) ** 2)
    return weights / weights.sum()


def sa_k(x, d, k=5, beta=1.0):
    r = distances(x, d)
    weights = (r <= np.sort(r)[k - 1]) * np.exp(-beta * r**2)
    return weights / weights.sum()


def sc(x, d, k=5):
    r = np.sort(distances(x, d))
    return vq(x, d) * sum((r[j] - r[0]) / r[j] for j in range(1, k))


def gsc(x, d, groups=5):
    order = np.argsort(distances(x, d))
    r = [None, *distances(x, d)[order]]
    votes = np.zeros((groups + 1, len(d)))
    for k in range(1, groups + 1):
        votes[k, order[:k]] = sum(r[k + j] - r[k] for j in range(1, groups + 2 - k))
    return votes.max(axis=0)


def omp(x, d, k=5):
    chosen, s = [], np.zeros(len(d))
    for _ in range(k):
        chosen.append(np.abs(d @ (x - s @ d)).argmax())
        s[chosen] = np.linalg.lstsq(d[chosen].T, x)[0]
    return s


def llc(x, d, k=5, ridge=1e-4):
    near, s = np.argsort(distances(x, d))[:k], np.zeros(len(d))
    gram = d[near] @ d[near].T + ridge * (distances(x, d)[near] ** 2).sum() * np.eye(k)
    lagrange = np.block([[gram, np.ones((k, 1))], [np.ones(k), 0]])
    s[near] = np.linalg.solve(lagrange, [*d[near] @ x, 1])[:k]
    return s


def _l1(x, d, weights, affine):
    """By a general solver, over the code's positive and negative parts."""
    signs = np.r_[np.eye(len(d)), -np.eye(len(d))]
    atoms, costs, total = signs @ d, np.tile(weights, 2), signs.sum(axis=1)
    found = minimize(
        lambda p: (((x - p @ atoms) ** 2).sum() + costs @ p, costs - 2 * atoms @ (x - p @ atoms)),
        np.zeros(len(signs)),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * len(signs),
        constraints=[{"type": "eq", "fun": lambda p: p @ total - 1, "jac": lambda p: total}]
        * affine,
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    return found.x @ signs


def spc(x, d, penalty):
    return _l1(x, d, np.full(len(d), penalty), False)


def lcc(x, d, penalty):
    return _l1(x, d, penalty * distances(x, d), True)


def ltc(x, d, u, penalty, tangents, alpha):
    s = lcc(x, d, penalty)
    return np.array(
        [[alpha * s[i], *(s[i] * (x - d[i]) @ u[i][:, :tangents])] for i in range(len(d))]
    )


def vlad(video, d, assign):
    return sum(assign(x, d)[:, None] * (x - d) for x in video)


def svc(video, d, assign, alpha=0.1):
    n, p = len(video), np.mean([assign(x, d) for x in video], axis=0)
    blocks = np.zeros((len(d), 1 + d.shape[1]))
    for x in video:
        for i, weight in enumerate(assign(x, d)):
            if p[i]:
                blocks[i] += weight / (n * np.sqrt(p[i])) * np.r_[alpha, x - d[i]]
    return blocks


def fv(x, priors, means, variances):
    gamma = priors * norm.pdf(x, means, np.sqrt(variances)).prod(axis=1)
    gamma, z = (gamma / gamma.sum())[:, None], (x - means) / np.sqrt(variances)
    return np.c_[
        gamma * z / np.sqrt(priors[:, None]), gamma * (z**2 - 1) / np.sqrt(2 * priors[:, None])
    ]
