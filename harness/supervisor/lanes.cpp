#include "harness/supervisor/lanes.hpp"

#include <algorithm>
#include <mutex>
#include <thread>

namespace twinbench {

std::vector<Lane> lanes_of(const std::vector<DeviceSession*>& sessions) {
  std::vector<Lane> lanes;
  for (DeviceSession* session : sessions) {
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& one) {
      return one.front()->device().hardware == session->device().hardware;
    });
    (lane == lanes.end() ? lanes.emplace_back() : *lane).push_back(session);
  }
  return lanes;
}

void at_once(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::mutex mutex;
  std::exception_ptr first_error;
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
      threads.emplace_back([&, index] {
        try {
          work(index);
        } catch (...) {
          const std::lock_guard lock(mutex);
          if (!first_error) first_error = std::current_exception();
          stop_run();
        }
      });
    }
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace twinbench
