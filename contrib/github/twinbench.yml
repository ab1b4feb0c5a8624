# A GitHub Actions workflow that fails on a wrong answer, a missing card or a regression. It needs a
# runner with a GPU, and twinbench on its path. Copy it to .github/workflows/.
name: twinbench
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions: {}
# Two runs on one card would slow each other down.
concurrency: twinbench

jobs:
  test:
    runs-on: [self-hosted, linux]
    timeout-minutes: 30
    env:
      # The first run that passes is the baseline. Raise this number to take a new one.
      BASELINE: 1
      RUN_OPTIONS: --device gpu --expect-gpus 1
      TOLERANCE: 10%
    steps:
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/baseline
          key: twinbench-${{ runner.name }}-${{ env.BASELINE }}

      - name: Check every answer
        run: |
          cd "$RUNNER_TEMP"
          read -ra options <<<"$RUN_OPTIONS"
          twinbench run "${options[@]}" --host "$RUNNER_NAME" --out results

      - name: Compare with the baseline
        run: |
          cd "$RUNNER_TEMP"
          [[ -d baseline ]] || cp -r results baseline
          twinbench compare results --baseline baseline --tolerance "$TOLERANCE"

      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          cd "$RUNNER_TEMP"
          against=()
          [[ ! -d baseline ]] || against=(--baseline baseline --tolerance "$TOLERANCE")
          twinbench export results "${against[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: twinbench-results
          path: ${{ runner.temp }}/results
