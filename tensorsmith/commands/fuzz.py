"""`tensorsmith fuzz`."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tensorsmith import display
from tensorsmith.campaign.executors.cluster import Cluster
from tensorsmith.campaign.executors.executor import Executor
from tensorsmith.campaign.executors.local import LocalExecutor
from tensorsmith.campaign.executors.scheduler import Tls
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.campaign.run import Ending, run_campaign
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.campaign.store.schema import Count
from tensorsmith.coverage.change import unpacked
from tensorsmith.dashboard import Dashboard, verdict_table
from tensorsmith.feedback.guide import Seeds
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.wording import counted

MOST_FILES = 20  # in a summary


def run(plan: Plan, seeds: Seeds, out: Path, cluster: str | None, tls: Tls, as_json: bool) -> int:
    if any(tls) and cluster is None:
        raise BadInput("the TLS flags are for --cluster")
    if plan.corpus:
        display.say(f"fuzzing from {counted(len(seeds.whole), 'seed')}", stderr=True)
    plan = replace(plan, say=partial(display.say, stderr=True))
    executor = LocalExecutor(plan) if cluster is None else Cluster(plan, cluster, tls, display.warn)
    with Dashboard() as dashboard:
        ending = run_campaign(
            plan, seeds, out, executor, partial(_announce, plan, executor), dashboard.update
        )
    with Campaign(out) as campaign:
        display.show_findings(campaign, as_json)
    _summarise(plan, ending, as_json)
    _review_known_bugs(plan, ending, out)
    for warning in ending.warnings:
        display.warn(warning)
    if ending.problem:
        raise BadInput(ending.problem)
    return int(ending.status.has_found)


def _announce(plan: Plan, executor: Executor, targets: Sequence[Target]) -> None:
    say = partial(display.say, stderr=True)
    for target in targets:
        name = f"{target.spec} {target.build.version}".removesuffix(" unknown")
        against = f", against {target.baseline}" if target.baseline else ""
        say(f"fuzzing {name}, imported from {target.build.path}{against}")
        for reason in target.left_out:
            say(f"fuzzing {target.spec} with {reason}")
        for warning in target.warnings:
            display.warn(f"{target.spec}: {warning}")
        if places := unpacked(target.change).places:
            lines, files = sum(len(each.lines) for each in places), {each.file for each in places}
            changed = f"{counted(lines, 'changed line')} in " * bool(lines)
            say(f"aiming at {changed}{counted(len(files), 'file')} of {target.spec.compiler}")
        if plan.focus and plan.focus.example:
            passes = ", ".join(target.focus) or "no pass"
            say(f"fuzzing around {plan.focus.name}, which fires {passes}")
    say(f"fuzzing with seed {plan.seed}, in {counted(executor.size, 'job')}")


def _summarise(plan: Plan, ending: Ending, as_json: bool) -> None:
    status, say = ending.status, partial(display.say, stderr=as_json)
    if status.tests:
        display.console(stderr=as_json).print(verdict_table(status))
        say("", display.totals(status))
    for finding in ending.fixed:
        say(f"fixed in this build: {finding.id} {finding.title}")
    if plan.timing:
        say(f"{counted(status.totals(Count.TIMED).total(), 'graph')} ran long enough to be timed")
    if plan.focus and (passes := {name: 0 for t in ending.targets for name in t.focus}):
        fired, tests = ending.focus["fired"], ending.focus["tests"]
        say(f"{fired:,} of {counted(tests, 'test')} fired {' or '.join(passes)}")
    if ending.change:
        say(*ending.change.in_words(MOST_FILES))
    if plan.baselines:
        inherited = counted(status.totals(Count.INHERITED).total(), "failure")
        say(f"{inherited} that the baseline has too; `findings --all` shows each kind")
    if transient := status.totals(Count.TRANSIENT).total():
        say(f"{counted(transient, 'failure')} that did not recur in a fresh worker went uncounted")
    if status.untriaged:
        display.say("The same command resumes the campaign, and triages the hits.", stderr=True)


def _review_known_bugs(plan: Plan, ending: Ending, out: Path) -> None:
    say, file = partial(display.say, stderr=True), plan.known.path
    for line in ending.stale:
        say(f"stale, as its bug no longer shows: {file}:{line.number}: {line.id} {line.remark}")
    for finding in ending.coarsely_known:
        say(f"silenced only by an old, coarse id: {finding.id} {finding.title}")
    if ending.coarsely_known:
        flags = shlex.join([str(out), "--save-known", str(file), "--only-listed"])
        say(f"Such an id may hide a new bug. To upgrade the file: tensorsmith findings {flags}")
