"""The default way to train: PPO, finished by exact planning where one agent meets no chance."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from cellwright.core.process import Objective, Process
from cellwright.learn import ppo
from cellwright.learn.budget import Budget, Checkpoint
from cellwright.learn.imitation import imitate, rehearse
from cellwright.learn.state_graph import StateGraph
from cellwright.policy.network import Network

PPO_SHARE = 0.9  # of the time, where planning follows
REHEARSING_INSTANCES = 4
ADVISED = ppo.Settings(advice_share=0.15)
# A short budget is better spent on many small rounds, unless each is learnt from several times anyway.
SHORT_SECONDS, SHORT_STEPS, HASTY_INSTANCES = 15, 2_500_000, 256
HASTY = ppo.Settings(5e-3, 0.06, advice_share=0.05, decisions_per_instance=16, batches=8)
FURTHER = ppo.Settings(learning_rate=1.2e-3)
DOUBT = 0.2  # a factor on the scores of a policy that must wander again


def _is_short(budget: Budget) -> bool:
    return budget.steps <= SHORT_STEPS if budget.steps else (budget.seconds or 0) <= SHORT_SECONDS


def learn(
    make_process: Callable[[int, int], Process], budget: Budget, seed: int, start: Network | None
) -> Iterator[Checkpoint]:
    """`make_process` takes a number of instances and a seed."""
    process = make_process(ppo.INSTANCES, seed)
    declared = process.declaration
    if not (declared.is_deterministic and declared.agents == 1 and declared.objective is Objective.RATE):
        # Unadvised, PPO may never discover the swap on a slow line. The graph below needs it to wander.
        settings = FURTHER if start else ADVISED
        if not start and declared.hints.passes == 1 and _is_short(budget):
            process, settings = make_process(HASTY_INSTANCES, seed), HASTY
        yield from ppo.learn(process, budget, seed, start, settings=settings)
        return
    graph = StateGraph(declared.time_scale)
    shorter = replace(budget, seconds=budget.seconds and PPO_SHARE * budget.seconds)
    for last in ppo.learn(process, shorter, seed, start and start.with_scores_times(DOUBT), graph.add):
        yield replace(last, share=PPO_SHARE * last.share)
    began = time.perf_counter()
    assert isinstance(last.network, Network)
    network = imitate(last.network, rehearse(graph.best_plan(), make_process(REHEARSING_INSTANCES, seed)))
    yield Checkpoint(network, last.steps, last.seconds + time.perf_counter() - began, 1.0)
