#!/bin/bash
# Runs twinbench on every node of the job, into one shared folder, and compares the results.
#
#   sbatch --nodes 16 --gpus-per-node 8 twinbench.sbatch --device gpu --expect-gpus 8
#
# Its arguments go to `twinbench run`. It exits 0 only if every node reported and passed.
#
#SBATCH --job-name=twinbench
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --no-kill
#SBATCH --no-requeue
#SBATCH --time=40
set -euo pipefail

twinbench=${TWINBENCH:-twinbench}
out=${TWINBENCH_OUT:-$SLURM_SUBMIT_DIR/twinbench-results}/job-$SLURM_JOB_ID
# Shorter than the job's own limit, so that a stuck node leaves time for the summary.
limit=${TWINBENCH_TIME_LIMIT:-30m}
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
mkdir -p "$out"

# srun gives only its tasks' highest exit status, so each node leaves its own in a file.
# shellcheck disable=SC2016
task='out=$1; shift; "$@" >"$out/$SLURMD_NODENAME.log" 2>&1; echo $? >"$out/$SLURMD_NODENAME.status"'
timeout --kill-after=1m "$limit" \
  srun --ntasks-per-node=1 --cpu-bind=none --no-kill --kill-on-bad-exit=0 --wait=0 \
  sh -c "$task" sh "$out" "$twinbench" run --out "$out" "$@" || true

judged=("$out" --expect-hosts "$(IFS=,; echo "${nodes[*]}")")
if [[ -n ${TWINBENCH_BASELINE:-} ]]; then
  judged+=(--baseline "$TWINBENCH_BASELINE")
fi
verdict=0
"$twinbench" export "${judged[@]}" --format html --out "$out/fleet.html" 2>/dev/null || true
"$twinbench" compare "${judged[@]}" || verdict=$?

# A node that lost a card or a driver may still have left files that pass.
for node in "${nodes[@]}"; do
  status=$(cat "$out/$node.status" 2>/dev/null || echo unknown)
  if [[ $status != 0 ]]; then
    echo "FAIL: on $node the exit status of twinbench run was $status: see $out/$node.log"
    verdict=1
  fi
done
echo "The results and fleet.html are in $out"
exit "$verdict"
