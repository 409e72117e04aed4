"""A second process, as unlike a gantry line as can be: episodic, slow to answer, and out of order.

An episode is three errands. Each offers rows with a price and a tip that follows from the context, one of
them barred. Instances answer after a random delay, and now and then one is lost.
"""

import numpy as np

from cellwright.core.process import Decisions, Declaration, Features, Objective, Status

ERRANDS, ROWS = 3, 4


class Errands:
    def __init__(self, instances, seed, loss=0.01):
        features = Features(("wants_dear", "errands_done"), ("price",))
        self.declaration = Declaration(instances, 1, ROWS, features, Objective.TOTAL, float(ERRANDS))
        self.rng, self.loss = np.random.default_rng(seed), loss
        self.delay = self.rng.integers(0, 5, instances).astype(float)
        self.done, self.earned = np.zeros(instances), np.zeros(instances)
        self.status = np.full(instances, Status.RUNNING)
        self.prices, self.taste = np.zeros((instances, ROWS)), np.zeros(instances)
        self.mask = np.ones((instances, ROWS), bool)
        self.regrets = []
        self._offer(np.arange(instances))

    def _offer(self, which):
        self.prices[which] = self.rng.uniform(-1, 1, (len(which), ROWS))
        self.taste[which] = self.rng.choice([-1, 1], len(which))
        self.mask[which] = np.arange(ROWS) != self.rng.integers(ROWS, size=(len(which), 1))

    def ready(self):
        self.delay -= self.delay.min()
        which = self.rng.permutation(np.flatnonzero(self.delay == 0))
        self.delay[which] = np.inf
        context = np.stack([self.taste[which], self.done[which]], axis=1).astype(np.float32)
        rows, keys = self.prices[which, :, None].astype(np.float32), np.tile(np.arange(ROWS), (len(which), 1))
        shown = (context, rows, keys, self.mask[which])
        return Decisions(which, 0 * which, self.done[which], *shown, self.earned[which], self.status[which])

    def act(self, instances, choices):
        assert np.isinf(self.delay[instances]).all()
        assert self.mask[instances, choices].all()
        tips = np.where(self.mask, self.prices * self.taste[:, None], -np.inf)
        running = self.status[instances] == Status.RUNNING
        self.regrets += list((tips[instances].max(axis=1) - tips[instances, choices])[running])
        self.earned[instances] = running * (self.earned[instances] + tips[instances, choices])
        self.done[instances] = running * (self.done[instances] + 1)
        self.status[instances] = np.where(self.done[instances] == ERRANDS, Status.TERMINATED, Status.RUNNING)
        lost = instances[self.rng.random(len(instances)) < self.loss]
        self.status[lost], self.earned[lost] = Status.LOST, 1e6
        self.delay[instances] = self.rng.integers(1, 6, len(instances))
        self._offer(instances)
