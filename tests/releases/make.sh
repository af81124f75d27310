#!/bin/sh
# Writes a campaign, a suite and a known-bugs file with one release, and what it prints about them.
# Run it in that release's checkout, with today's tests/faulty/particular.py: sh make.sh ARCHIVE.tar.gz
set -u
ts() { python -m tensorsmith "$@" >/dev/null; }
fuzz="fuzz --jobs=1 --seed=1 --out=stored/campaign"
bugs=regressions/onnxruntime
slow="--backend=tests/faulty/slow.py,env.DAWDLE=1 --timing --floor=1500us --ops=Neg --nodes=1 --dtypes=float32"
invalid="--backend=tests/faulty/segfault.py --invalid --ops=Neg,Add --nodes=2 --dtypes=float32"

mkdir stored
ts $fuzz --tests=12 --backend=onnxruntime --corpus=$bugs/slice-removed-though-it-drops-elements --corpus=$bugs/div-mul-on-integers
ts $fuzz --tests=15 $slow
ts $fuzz --tests=18 $invalid
ts regress add stored/suite stored/campaign
ts regress add stored/suite examples/gelu.onnxtxt --backend=onnxruntime:all --baseline=onnxruntime:disable --threshold=50
ts findings stored/campaign --save-known=stored/known-bugs.txt

# A bug that needs int8, which its user has ignored and listed.
ts fuzz --jobs=1 --seed=1 --out=stored/int8 --tests=30 --backend=tests/faulty/particular.py,env.FAULTS=int8 --ops=Abs --nodes=1 --dtypes=int8
ts findings stored/int8 --save-known=stored/int8.txt --ignore="$(ls stored/int8/findings)"

# A campaign that was stopped before any of its hits was triaged.
ts() { python -c 'from tensorsmith.__main__ import main
import tensorsmith.campaign.run
from tensorsmith.campaign import coordinator
getattr(coordinator, "coordinator", coordinator).Coordinator._start_triage = lambda *_: False
main()' "$@" >/dev/null; }
fuzz="fuzz --jobs=1 --seed=1 --out=stored/untriaged"
ts $fuzz --tests=12 --backend=onnxruntime --corpus=$bugs/slice-removed-though-it-drops-elements --corpus=$bugs/div-mul-on-integers
ts $fuzz --tests=15 $slow
ts $fuzz --tests=18 $invalid

for name in campaign untriaged; do
    python -m tensorsmith status stored/$name --json >stored/$name-status.json
done
python -m tensorsmith findings stored/campaign --all --json >stored/findings.json
python -m tensorsmith regress run stored/suite --json >stored/suite-run.json
tar czf "$1" --owner=0 --group=0 stored
