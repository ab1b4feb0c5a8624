file(GLOB references CONFIGURE_DEPENDS reference/*/*.json)
# The list itself is an input, so that removing a file rebuilds too.
file(CONFIGURE OUTPUT "${GENERATED_DIR}/references.txt" CONTENT "${references}")
add_custom_command(
  OUTPUT "${GENERATED_DIR}/references.json"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/reference"
          "-DOUTPUT=${GENERATED_DIR}/references.json" -P "${PROJECT_SOURCE_DIR}/cmake/References.cmake"
  DEPENDS ${references} "${GENERATED_DIR}/references.txt"
          "${PROJECT_SOURCE_DIR}/cmake/References.cmake"
  VERBATIM)

twinbench_library(results
  SOURCES statistics.cpp text.cpp
          model/case_telemetry.cpp model/case_views.cpp model/term.cpp model/timestamp.cpp
          json/load.cpp json/released_skips.cpp json/summary.cpp json/writer.cpp
          compare/devices.cpp compare/retirement.cpp compare/rows.cpp compare/speed.cpp
          compare/halts.cpp compare/meetings.cpp compare/traits.cpp compare/sittings.cpp
          judge/actions.cpp judge/advice.cpp judge/answers.cpp judge/case_facts.cpp
          judge/conclusion.cpp judge/coverage.cpp judge/drift.cpp judge/failures.cpp
          judge/hearing.cpp judge/heat_and_power.cpp judge/host_links.cpp judge/identity.cpp
          judge/judgement.cpp judge/meanings.cpp judge/memory_health.cpp judge/outcomes.cpp
          judge/presence.cpp judge/ratios.cpp judge/references.cpp judge/shares.cpp
          judge/sound_memory.cpp judge/speeds.cpp judge/subjects.cpp judge/verdict.cpp
          judge/orders.cpp judge/peer_links.cpp judge/specification.cpp judge/witnesses.cpp judge/yardsticks.cpp
          judge/host_pairs.cpp judge/pairs.cpp judge/pair_coverage.cpp judge/pair_speeds.cpp
          report/pair_tables.cpp report/terminal/pairs.cpp report/page/pairs.cpp
          reference/models.cpp report/terminal/health.cpp
          accept/acceptance.cpp accept/rules.cpp report/coverage.cpp
          report/acceptance_words.cpp report/terminal/acceptance.cpp report/page/acceptance.cpp
          report/escape.cpp report/grid.cpp report/headline.cpp report/problems.cpp
          report/remarks.cpp report/terminal/summary.cpp report/terminal/table.cpp
          report/ratio_words.cpp report/terminal/ratios.cpp report/page/ratios.cpp
          report/page/charts.cpp report/page/findings.cpp report/page/page.cpp
          report/page/speeds.cpp report/page/trends.cpp
          export/csv.cpp export/ocp.cpp export/findings_json.cpp export/junit.cpp export/markdown.cpp
          export/acceptance_json.cpp export/junit_suite.cpp export/prometheus.cpp export/trackers.cpp
  HOT json/parser.cpp json/reader.cpp
  EMBED reference/architectures.csv reference/models.csv report/page/page.css
        "${GENERATED_DIR}/references.json"
  USES twinbench_platform twinbench_unicode)
target_include_directories(twinbench_results SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")

twinbench_library(inquiry
  SOURCES inquiry/benches.cpp inquiry/endings.cpp inquiry/evidence.cpp inquiry/gaps.cpp
          inquiry/incidents.cpp inquiry/inquiry.cpp inquiry/nans.cpp inquiry/order.cpp
          inquiry/record_json.cpp inquiry/repeats.cpp inquiry/sanitized.cpp
          inquiry/sanitizer_logs.cpp inquiry/twins.cpp inquiry/untouched.cpp inquiry/verdict.cpp
          inquiry/words.cpp inquiry/sealed_file.cpp inquiry/replay/capture_file.cpp
          inquiry/replay/conclusion.cpp inquiry/replay/placed_rounds.cpp inquiry/replay/rounds.cpp inquiry/replay/search.cpp inquiry/replay/ruling.cpp
          export/check_junit.cpp report/page/check.cpp report/terminal/check.cpp
  HOT inquiry/difference.cpp
  USES twinbench_results)
