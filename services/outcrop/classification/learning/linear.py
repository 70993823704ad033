"""The linear layer of Todescato et al. (2023), and logistic regression. Both standardise each column."""

import numpy as np
from scipy.optimize import minimize

from outcrop.classification.learning.arrays import Bools, Indices, Reals, cross_entropy, probabilities
from outcrop.classification.learning.folds import splits
from outcrop.classification.learning.problem import Fit, Problem, choose
from outcrop.classification.learning.scorers import Linear
from outcrop.vectors import Floats

_RATE, _EPOCHS, _PATIENCE, _LEAST_GAIN = 1e-3, 100, 5, 1e-3
_BATCH, _MOST_STEPS = 32, 200
_CALIBRATION_EXAMPLES = 300


def fit_linear_layer(problem: Problem) -> Fit:
    """Adam on the cross-entropy, until the loss on a held-out tenth stops falling."""
    x, spread = _standardised(problem.x)
    everything = np.arange(len(x))
    layers, scores, held = [], [], []
    # The first layer is the classifier. A tenth of a small set is too little to calibrate on, so others add theirs.
    for training, validation in list(splits(problem.folds(10))) or [(everything, everything[:0])]:
        layers.append(_adam(x, problem, training, validation if len(validation) else training))
        scores.append(x[validation] @ layers[-1])
        held.append(problem.targets[validation])
        if sum(map(len, held)) >= _CALIBRATION_EXAMPLES:
            break
    return Fit(_scorer(layers[0], spread), "linear layer", np.concatenate(scores), np.concatenate(held))


def _adam(x: Floats, problem: Problem, training: Indices, watched: Indices) -> Floats:
    weights = np.zeros((x.shape[1], problem.targets.shape[1]), np.float32)
    momentum, energy = np.zeros_like(weights), np.zeros_like(weights)
    random = np.random.default_rng(problem.seed)
    best, least, waited, step = weights.copy(), np.inf, 0, 0
    for _ in range(_EPOCHS):
        problem.checkpoint()
        for batch in np.array_split(random.permutation(training), min(-(-len(training) // _BATCH), _MOST_STEPS)):
            step += 1
            gradient = _gradient(x[batch], weights, problem.targets[batch], problem.exclusive)[1] / len(batch)
            momentum += 0.1 * (gradient - momentum)
            energy += 0.001 * (gradient * gradient - energy)
            weights -= _RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step) * momentum / (np.sqrt(energy) + 1e-7)
        loss = cross_entropy(x[watched] @ weights, problem.targets[watched], problem.exclusive).mean()
        if loss < least - _LEAST_GAIN:
            best, least, waited = weights.copy(), loss, 0
        elif (waited := waited + 1) == _PATIENCE:
            break
    return best


def fit_logistic(problem: Problem) -> Fit:
    """The penalty is chosen on inner folds. C means what it does in scikit-learn."""
    x, spread = _standardised(problem.x)
    last_training, last_weights = None, None

    def score(c: float, training: Indices, test: Indices) -> Reals:
        nonlocal last_training, last_weights
        # Starting from the stronger penalty's solution saves half the steps; another fold's has seen the test rows.
        start = last_weights if training is last_training else None
        last_training = training
        last_weights = _logistic(x[training], problem.targets[training], problem.exclusive, c, start)
        return x[test] @ last_weights

    c, held_out, targets = choose(problem, [reach / x.shape[1] for reach in (3, 30, 300)], score)
    weights = _logistic(x, problem.targets, problem.exclusive, c, None)
    return Fit(_scorer(weights, spread), f"logistic regression, C = {c:.2g}", held_out, targets)


def _logistic(x: Floats, targets: Bools, exclusive: bool, c: float, start: Floats | None) -> Floats:
    shape = (x.shape[1], targets.shape[1])
    penalty = np.append(np.full(shape[0] - 1, 1 / c), 1e-3)[:, None]

    def objective(flat: Reals) -> tuple[float, Reals]:
        weights = flat.reshape(shape)
        scores, gradient = _gradient(x, weights.astype(np.float32), targets, exclusive)
        loss = cross_entropy(scores, targets, exclusive).sum(dtype=float) + (penalty * weights**2).sum() / 2
        return loss / len(x), (gradient + penalty * weights).ravel() / len(x)

    first = np.zeros(shape) if start is None else start.astype(float)
    found = minimize(objective, first.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-5})
    return found.x.reshape(shape).astype(np.float32)


def _gradient(x: Floats, weights: Floats, targets: Bools, exclusive: bool) -> tuple[Reals, Reals]:
    # The floor keeps probabilities out of the denormal range, where products are many times slower.
    scores = x @ weights
    return scores, x.T @ (np.maximum(probabilities(scores, exclusive), 1e-12) - targets)


def _standardised(x: Floats) -> tuple[Floats, Floats]:
    """Centred columns at unit variance, then a column of ones for the bias."""
    spread = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
    # A column that hardly varies in training would otherwise dominate whenever it does vary.
    spread = np.maximum(spread, 0.05 * spread.mean() or 1)
    result = np.ones((len(x), x.shape[1] + 1), np.float32)
    np.divide(x, spread, out=result[:, :-1])
    return result, spread


def _scorer(weights: Floats, spread: Floats) -> Linear:
    return Linear(weights[:-1] / spread[:, None], weights[-1])
