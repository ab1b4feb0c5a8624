# Alerts on the metrics of `twinbench export --format prometheus`. List it under rule_files.
groups:
  - name: twinbench
    rules:
      - alert: TwinbenchWrongAnswer
        expr: >-
          count by (host, device) (
            twinbench_case_verdict{verdict=~"wrong|unstable"} or twinbench_finding{kind="differs"})
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host }} {{ $labels.device }} gave wrong answers in {{ $value }} cases"

      - alert: TwinbenchDeviceFailed
        expr: >-
          twinbench_run_verdict{verdict="fail"} == 1
          unless on (host, device) twinbench_case_verdict{verdict=~"wrong|unstable"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host }} {{ $labels.device }} crashed, hung or refused a call"

      # Against the quicker quarter of its twins: with only two, a median would hide half the gap.
      - alert: TwinbenchSlowerThanTwins
        expr: >-
          max by (host, device, model) (
            (twinbench_case_duration_seconds
              and twinbench_case_comparable == 1
              and twinbench_case_spread_ratio < 0.03)
            / on (model, backend, case, input, revision, mode) group_left
            quantile by (model, backend, case, input, revision, mode)
              (0.25, twinbench_case_duration_seconds)
          ) > 1.1
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.host }} {{ $labels.device }} takes {{ $value | printf "%.2f" }} times as
            long as its twins

      - alert: TwinbenchStaleResults
        expr: time() - twinbench_run_timestamp_seconds > 2 * 86400
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.host }} {{ $labels.device }} was last tested
            {{ $value | humanizeDuration }} ago

      # A card that is busy at one run of a daily timer has the next to make up for it.
      - alert: TwinbenchUntested
        expr: >-
          sum by (host, device) (twinbench_run_verdict{verdict=~"untested|incomplete"}) > 0
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} {{ $labels.device }} was skipped, or its run did not finish"

      - alert: TwinbenchLackingResults
        expr: twinbench_unreadable_files or twinbench_finding{kind="missing"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a result that is missing or cannot be read"
