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
  SOURCES cross_evidence.cpp json_reader.cpp json_text.cpp json_writer.cpp statistics.cpp
          summary.cpp summary_table.cpp text.cpp timestamp.cpp
          account/grid.cpp account/headline.cpp account/problems.cpp account/reference.cpp
          account/remarks.cpp
          compare/comparison.cpp compare/devices.cpp compare/judge_answers.cpp
          compare/judge_speeds.cpp compare/load.cpp compare/rows.cpp compare/speed.cpp
          compare/traits.cpp
          export/charts.cpp export/csv.cpp export/escape.cpp export/formats.cpp export/html.cpp
          export/html_findings.cpp export/html_speeds.cpp export/html_trends.cpp export/junit.cpp
          export/markdown.cpp export/prometheus.cpp export/trackers.cpp
  EMBED export/page.css "${GENERATED_DIR}/references.json"
  USES twinbench_platform)
