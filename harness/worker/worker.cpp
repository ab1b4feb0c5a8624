#include "harness/worker/worker.hpp"

#include <algorithm>
#include <functional>
#include <future>
#include <map>

#include "backends/kernel.hpp"
#include "backends/sensors/pci_files.hpp"
#include "harness/protocol_json.hpp"
#include "harness/worker/addresses.hpp"
#include "harness/worker/background_load.hpp"
#include "harness/worker/channel.hpp"
#include "harness/worker/measure.hpp"
#include "harness/worker/routes.hpp"
#include "platform/errors.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace twinbench {
namespace {

DeviceRecord record_of(const DeviceInfo& info) {
  return {.backend = backend_name(info.backend),
          .type = type_name(info.type),
          .name = info.name,
          .uuid = info.uuid,
          .pci = info.pci,
          .driver = info.driver,
          .platform = info.platform,
          .toolkit = info.toolkit,
          .memory_bytes = info.memory_bytes,
          .max_buffer_bytes = info.max_buffer_bytes,
          .cache_bytes = info.cache_bytes,
          .compute_units = info.compute_units,
          .max_group_size = info.max_group_size,
          .clock_mhz = info.clock_mhz,
          .fp64 = info.fp64,
          .watchdog = info.watchdog,
          .ecc = info.ecc,
          .shares_host_memory = info.shares_host_memory,
          .peak_bytes_per_second = info.peak_bytes_per_second};
}

Json list_backend(Backend backend) {
  const Discovery found = discover(backend);
  Json devices = Json::array();
  for (const FoundDevice& one : found.devices) {
    devices.push_back({{"record", record_of(one.info)}, {"address", address_of(one, found)}});
  }
  return {{"devices", devices}, {"absences", found.absences}};
}

// A device that refuses to open is busy only if there is a sign of someone else on it.
std::unique_ptr<Device> finish_opening(std::future<std::unique_ptr<Device>> opening,
                                       const std::function<SensorReading()>& ask_sensors) {
  try {
    return opening.get();
  } catch (const DeviceError& error) {
    using Kind = DeviceError::Kind;
    if ((error.kind() == Kind::unavailable || error.kind() == Kind::allocation) &&
        ask_sensors().processes > 0U) {
      throw DeviceError(Kind::busy, error.what());
    }
    throw;
  }
}

// Keeps the device open, and the cases planned, from order to order.
class Worker {
 public:
  explicit Worker(SupervisorChannel& listener) : listener_(listener) {}

  void plan(const Selection& selection) {
    if (selection == selection_) return;
    reading_ = {};  // which waits for it
    measurement_.reset();
    catalogue_ = plan_cases(selection);
    selection_ = selection;
  }

  void start_reading(const CaseOrder& order) {
    if (reading_.valid()) return;
    const Case& to_read = *case_of(order).definition;
    // With no thread to be had, it is deferred.
    reading_ = std::async(std::launch::async | std::launch::deferred, [this, &to_read] {
      to_read.read_input([this] { listener_.checkpoint(); });
    });
  }

  void start_opening(const DeviceAddress& address, std::launch when) {
    if (!opening_.valid()) opening_ = std::async(when | std::launch::deferred, open_at, address);
  }

  CaseReport measure(const CaseOrder& order) {
    const PlannedCase& planned = case_of(order);
    platform::share_memory_among(order.device.memory_sharers);
    if (order.has_company()) return measure_with_peers(planned, order);
    CaseReport report{planned.blank_result()};
    if (!bench_) record_trouble(report, [&] { set_up_bench(order); });
    if (!bench_) return report;
    set_background(order);
    if (planned.info().stays_bound && !order.share) return measure_and_keep(order);

    if (!order.share || !measurement_ || &measurement_->planned() != &planned) {
      measurement_.emplace(planned, *bench_, listener_, order.effort);
    }
    report = measurement_->measure(order.share);
    if (order.share) return report;
    // Freeing the job's memory is a driver call too, and may be the worker's last.
    if (report.facts.wrong || !report.facts.troubles.empty()) listener_.so_far(report);
    measurement_.reset();
    return report;
  }

 private:
  // With a catalogue of its own, since a soak's next round replaces the worker's.
  struct Kept {
    Kept(const CaseOrder& order, Bench& bench, Listener& listener)
        : catalogue(plan_cases(order.selection)),
          measurement(find_case(catalogue, order.name), bench, listener, order.effort) {}

    Catalogue catalogue;
    Measurement measurement;
  };

  CaseReport measure_and_keep(const CaseOrder& order) {
    measurement_.reset();
    const auto [kept, is_new] = kept_.try_emplace(order.name, order, *bench_, listener_);
    if (!is_new) kept->second.measurement.begin_again(order.effort);
    CaseReport report = kept->second.measurement.measure();
    if (report.facts.wrong || !report.facts.troubles.empty() || report.facts.excuse) {
      listener_.so_far(report);
      kept_.erase(kept);
    }
    return report;
  }

  // A worker that is given peers is given no other kind of order.
  CaseReport measure_with_peers(const PlannedCase& planned, const CaseOrder& order) {
    CaseReport report{planned.blank_result()};
    if (!bench_) {
      record_trouble(report, [&] {
        device_ = finish_opening(
            std::async(std::launch::deferred, open_with_peers, order.device, order.peers),
            [this] { return listener_.ask_sensors(); });
        auto routes = routes_among(*device_);
        bench_.emplace(*device_).routes = std::move(routes);
      });
    }
    if (bench_) report = measurement_.emplace(planned, *bench_, listener_, order.effort).measure();
    listener_.so_far(report);
    measurement_.reset();
    if (order.keeps_peers) return report;
    bench_.reset();
    device_.reset();
    return report;
  }

  // The host reads the first case's input while the driver starts.
  void set_up_bench(const CaseOrder& order) {
    start_reading(order);
    if (!device_) {
      start_opening(order.device, std::launch::deferred);
      device_ = finish_opening(std::move(opening_), [this] { return listener_.ask_sensors(); });
      device_->learn_free_memory_from([this] { return listener_.ask_sensors().free_memory; });
    }
    for (const PlannedCase& planned : catalogue_) {
      const std::vector<std::string>& named = order.selection.cases;
      if (planned.info().expect_programs != nullptr &&
          (named.empty() ? planned.info().below.empty()
                         : std::ranges::count(named, planned.info().name) > 0))
        planned.info().expect_programs(*device_);
    }
    reading_.get();
    bench_.emplace(*device_);
  }

  void set_background(const CaseOrder& order) {
    for (auto& [name, load] : background_) {
      if (std::ranges::count(order.background, name) == 0) load.pause();
    }
    const auto open = [address = order.device] { return open_at(address); };
    for (const std::string& name : order.background) {
      const CaseOrder own{order.device, order.selection, name, order.effort};
      background_.try_emplace(name, own, open, listener_).first->second.resume();
    }
  }

  const PlannedCase& case_of(const CaseOrder& order) {
    for (const PlannedCase& probe : probes(order.selection.quick)) {
      if (probe.info().name == order.name) return probe;
    }
    plan(order.selection);
    return find_case(catalogue_, order.name);
  }

  SupervisorChannel& listener_;
  std::unique_ptr<Device> device_;
  std::optional<Bench> bench_;
  std::optional<Selection> selection_;
  Catalogue catalogue_;
  std::optional<Measurement> measurement_;
  std::map<std::string, Kept> kept_;  // cases that stay bound
  std::map<std::string, BackgroundLoad> background_;
  std::future<std::unique_ptr<Device>> opening_;
  std::future<void> reading_;
};

Json sense(const SensorOrder& order, std::unique_ptr<Sensors>& sensors) {
  const bool nvidia = order.uuid && order.uuid->starts_with("GPU-");
  if (!sensors && !nvidia && order.pci) sensors = open_sysfs(sysfs::folder_of(*order.pci));
  if (!sensors) sensors = open_nvml(order.uuid, order.pci);
  if (!sensors) return nullptr;
  return order.in_full ? sensors->read_in_full() : sensors->glance();
}

Json obey(const Json& command, Worker& worker, std::unique_ptr<Sensors>& sensors) {
  if (command.contains("measure")) return worker.measure(command.at("measure"));
  if (command.contains("discover")) return list_backend(command.at("discover"));
  if (command.contains("sense")) return sense(command.at("sense"), sensors);
  if (command.contains("survey")) return survey_cards();
  if (command.contains("plan")) worker.plan(command.at("plan"));
  if (command.contains("read")) worker.start_reading(command.at("read"));
  if (command.contains("open")) worker.start_opening(command.at("open"), std::launch::async);
  if (command.contains("leave")) platform::release_standard_streams();
  return nullptr;
}

}  // namespace

int serve_as_worker() {
  platform::keep_freed_memory();
  SupervisorChannel channel;
  Worker worker(channel);
  std::unique_ptr<Sensors> sensors;
  while (const auto command = channel.next_command()) {
    try {
      channel.send("done", obey(*command, worker, sensors));
    } catch (const InputError& error) {
      channel.send("input-error", error.what());
    } catch (const EnvironmentError& error) {
      channel.send("environment-error", error.what());
    }
  }
  return 0;
}

}  // namespace twinbench
