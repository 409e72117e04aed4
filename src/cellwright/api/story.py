"""What `optimize` found, in the order that a manager would ask for it."""

from typing import TYPE_CHECKING

from cellwright.api.controllers import OWN, START
from cellwright.api.results import figures
from cellwright.api.start import SCRATCH
from cellwright.api.training import Training
from cellwright.core.kind import GENERAL
from cellwright.core.sections import Bar, Bars, Bullets, Curves, Figure, Figures, Section, Series, Table, Text
from cellwright.core.statistics import rounded

if TYPE_CHECKING:
    from cellwright.api.optimization import Optimization

LABELS = {
    "learned": "Learned policy",
    GENERAL: "General policy",
    START: "Policy given",
    OWN: "Your own logic",
}
UNTRAINED = {START: "the policy given", GENERAL: "the pretrained general policy"}


def summary(result: "Optimization") -> list[Section]:
    title = result.evaluation.subject.title
    return [Section(title, (*_answer(result).blocks, _candidates(result))), _variations(result)]


def report(result: "Optimization") -> list[Section]:
    own = result.evaluation
    bench, trial = own.subject.bench, own.trial
    return [
        _answer(result),
        _comparison(result),
        *bench.simulator.sections(own.named.controller, trial.seed, trial.horizon),
        _variations(result),
        *([_learning(result, result.training)] if result.training else []),
        bench.overview(),
        _assumptions(result),
    ]


def _label(name: str) -> str:
    return LABELS.get(name, f"Rule {name}")


def _way(result: "Optimization", name: str) -> str:
    """How a candidate decides."""
    candidate = result.candidates[name]
    if candidate.health_of_agents:
        caveat = ", with no safety layer and for research only" * candidate.is_research_only
        return (
            f"agents of dqn{caveat}; {candidate.deadlocked_runs} of {len(candidate.values)} runs deadlocked"
        )
    return {
        **candidate.subject.bench.baselines,
        GENERAL: "the pretrained network, with no training on this cell",
        START: "the network given to start from, unchanged",
        "learned": "a network, trained on this cell",
    }.get(name, "")


def _none_beat(result: "Optimization") -> str:
    """The start of a sentence on what was no better than the one delivered."""
    losers = UNTRAINED.keys() & result.candidates.keys() - {result.evaluation.policy}
    *others, last = "training", *(words for name, words in UNTRAINED.items() if name in losers)
    return f"Neither {' nor '.join(others)} nor {last} beat" if others else "Training did not beat"


def _network_delivered(result: "Optimization") -> str:
    if untrained := UNTRAINED.get(result.evaluation.policy):
        return f"{_none_beat(result)} {untrained}, so that is delivered."
    return "The learned policy is delivered."


def _answer(result: "Optimization") -> Section:
    own, rule = result.evaluation, result.candidates[result.best_rule]
    unit, subject = own.trial.metric.unit, own.subject
    found = own.headlines()
    if how := subject.bench.baselines.get(own.policy):
        why = _none_beat(result) if result.training else "Nothing is random, and no controller can beat"
        verdict = f"{why} the rule {own.policy}, so that rule is delivered: {how}."
    else:
        lead = result.lead_over(rule.policy)
        is_clear = own.trial.metric.sign * lead.mean > lead.margin
        verdict = f"{_network_delivered(result)} " + (
            f"It beats the best rule, {rule.policy}."
            if is_clear
            else f"It was ahead of the best rule, {rule.policy}, when chosen; fresh runs show no clear lead."
        )
        share = f"{lead.mean / rule.estimate.mean:+.1%}" if rule.estimate.mean else ""
        found.append(Figure("Against the best rule", f"{lead.text(own.estimate.mean, '+')} {unit}", share))
    if GENERAL in result.candidates and own.policy != GENERAL:
        untrained = result.estimate_of(GENERAL).text(own.estimate.mean)
        found.append(Figure("With no training", f"{untrained} {unit}", "the general policy"))
    if START in result.candidates and own.policy != START:
        gain = result.lead_over(START).text(own.estimate.mean, "+")
        found.append(Figure("Against the policy given", f"{gain} {unit}"))
    if OWN in result.candidates:
        gap = result.lead_over(OWN)
        caveat = "it has no safety layer, and is for research only" * result.candidates[OWN].is_research_only
        found.append(Figure("Against your own logic", f"{gap.text(own.estimate.mean, '+')} {unit}", caveat))
        if not caveat and own.trial.metric.sign * gap.mean <= gap.margin:
            verdict = f"Keep your own logic: nothing here clearly beats it. Among the others: {verdict}"
    found.append(Figure(own.bound.label, own.bound.text, f"set by {subject.bench.bottleneck}"))
    found += figures([*result.findings, *subject.bench.health(own.outcome)])
    return Section("The answer", (Text(verdict), Figures(tuple(found))))


def _ranked(result: "Optimization") -> list[str]:
    sign = result.evaluation.trial.metric.sign
    return sorted(result.candidates, key=lambda name: -sign * result.estimate_of(name).mean)


def _candidates(result: "Optimization") -> Table:
    own = result.evaluation
    metric, size = own.trial.metric, own.estimate.mean
    return Table(
        ("Controller", metric.heading, "Against the delivered", "How it decides"),
        tuple(
            (
                _label(name),
                result.estimate_of(name).text(size),
                "" if name == own.policy else result.candidates[name].less(own).text(size, "+"),
                _way(result, name),
            )
            for name in _ranked(result)
        ),
    )


def _comparison(result: "Optimization") -> Section:
    own = result.evaluation
    estimates = {name: result.estimate_of(name) for name in _ranked(result)}
    bars = tuple(
        Bar(
            _label(name), found.mean, found.mean - found.margin, found.mean + found.margin, name == own.policy
        )
        for name, found in estimates.items()
    )
    bound = own.bound
    text = (
        f"Every controller met the same {own.method}. None of these runs played a part in training or in "
        "choosing the winner. No controller can pass the bound in the long run, but it may be out of reach."
    )
    for name in own.subject.bench.baselines:
        if name not in result.candidates:
            text += f" The rule {name} was left out: it is slow, and evaluate can try it."
        elif (runs := len(result.candidates[name].values)) < len(own.values):
            text += f" The rule {name} is slow, so it met only the first {runs}, "
            text += "and is placed by its gap on those."
    chart = Bars(own.trial.metric.heading, bars, (bound.label, bound.value))
    return Section("Baselines and bound", (Text(text), chart, _candidates(result)))


def _variations(result: "Optimization") -> Section:
    own = result.evaluation
    metric, size = own.trial.metric, own.estimate.mean
    columns = 4 if own.policy == result.best_rule else 5
    header = ("If", metric.heading, "Change", metric.bound_label, _label(result.best_rule))
    rows = tuple(
        (
            each.name,
            each.delivered.estimate.text(size),
            "" if (change := each.change(own)) is None else f"{change:+z.1%}",
            rounded(each.delivered.bound.value, size),
            each.best_rule.estimate.text(size),
        )[:columns]
        for each in result.variations
    )
    text = (
        "The delivered policy on changed cells. It is given their nominal times, and is not trained again. "
        "A change is measured on the same runs."
    )
    return Section("Variations", (Text(text), Table(header[:columns], rows)))


def _learning(result: "Optimization", training: Training) -> Section:
    own, curve = result.evaluation, training.curve
    levels = () if result.rule_level is None else ((_label(result.best_rule), result.rule_level),)
    scores = Series("Learned policy", *zip(*((p.seconds, p.score.mean) for p in curve), strict=True))
    chart = Curves("Seconds of training", own.trial.metric.heading, (scores,), levels)
    text = f"The policy practised {training.effort}. Each point is a short test of it at that time."
    if training.start != SCRATCH:
        start = "the general policy" if training.start == GENERAL else "the policy given"
        text += f" The first is {start}, which it started from."
    return Section("Learning curve", (Text(text), chart))


def _assumptions(result: "Optimization") -> Section:
    own = result.evaluation
    general = (
        "All figures come from a simulation of the cell file, and are only as good as the times in it.",
        "A ± gives the 95% confidence interval of a mean, not the spread between shifts.",
        f"The random seed is {own.trial.seed}.",
    )
    return Section("Assumptions", (Bullets((*general, *own.subject.bench.assumptions())),))
