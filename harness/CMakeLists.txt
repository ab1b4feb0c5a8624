twinbench_library(protocol SOURCES catalogue.cpp USES twinbench_workloads)

twinbench_library(worker
  SOURCES
    worker/addresses.cpp
    worker/background_load.cpp
    worker/diagnosis.cpp
    worker/launch_gate.cpp
    worker/channel.cpp
    worker/job_runner.cpp
    worker/measure.cpp
    worker/routes.cpp
    worker/slicer.cpp
    worker/slicing_launcher.cpp
    worker/stopping_rule.cpp
    worker/timing.cpp
    worker/worker.cpp
  USES twinbench_protocol benchmark::benchmark)

twinbench_library(supervisor
  SOURCES
    hosts/host_rounds.cpp
    hosts/job_place.cpp
    hosts/notice_board.cpp
    supervisor/ceilings.cpp
    supervisor/console.cpp
    supervisor/context.cpp
    supervisor/coverage_tally.cpp
    supervisor/dealer.cpp
    supervisor/device_session.cpp
    supervisor/head_start.cpp
    supervisor/health.cpp
    supervisor/input_ledger.cpp
    supervisor/inventory.cpp
    supervisor/ladder.cpp
    supervisor/pairs.cpp
    supervisor/retrials.cpp
    supervisor/run.cpp
    supervisor/schedule.cpp
    supervisor/selection.cpp
    supervisor/sensor_log.cpp
    supervisor/sensor_watch.cpp
    supervisor/resuming.cpp
    soak/board.cpp
    soak/soak.cpp
    soak/totals.cpp
    soak/turns.cpp
    supervisor/split.cpp
    supervisor/worker_handle.cpp
  USES twinbench_protocol benchmark::benchmark)

twinbench_library(lab
  SOURCES check/lab/benches.cpp check/lab/local_lab.cpp check/lab/own_cases.cpp
          check/lab/sanitizers.cpp check/lab/source_lines.cpp check/lab/watched_run.cpp
          check/replay/capture_folders.cpp check/replay/conviction.cpp
          check/replay/local_replay_lab.cpp check/watch/store.cpp
  HOT check/watch/guesses.cpp check/watch/summary.cpp
  USES twinbench_supervisor twinbench_inquiry)

twinbench_library(cli
  SOURCES
    cli/accept_command.cpp
    cli/check_command.cpp
    cli/compare_command.cpp
    cli/devices_command.cpp
    cli/double_click.cpp
    cli/export_command.cpp
    cli/health_command.cpp
    cli/inquiry_answer.cpp
    cli/main.cpp
    cli/own_files.cpp
    cli/replay_command.cpp
    cli/report_page.cpp
    cli/resume_option.cpp
    cli/run_command.cpp
  USES twinbench_lab twinbench_worker CLI11::CLI11)

# All of it is in libraries, main() too, so that tests/example can link it with another registry.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
add_executable(twinbench "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp")
target_link_libraries(twinbench PRIVATE twinbench_cli)
set_target_properties(twinbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_subdirectory(check/watch)
platform_program(twinbench)
