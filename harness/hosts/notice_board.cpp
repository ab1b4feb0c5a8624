#include "harness/hosts/notice_board.hpp"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>

#include "harness/supervisor/worker_handle.hpp"
#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/random_name.hpp"
#include "results/json/json.hpp"

namespace twinbench {

TWINBENCH_JSON(Notice, kRequired, host, token, beat, rounds, summed, cards, has_left, pairs)

namespace {

std::optional<Notice> read_notice(const std::filesystem::path& file) try {
  return Json::parse(platform::read_file(file, 1 << 20)).get<Notice>();
} catch (const std::exception&) {
  return std::nullopt;  // not there yet, or replaced while a network's file system read it
}

}  // namespace

NoticeBoard::NoticeBoard(JobPlace place, const std::filesystem::path& shared,
                         const std::string& host, double patience_seconds)
    : place_(std::move(place)),
      folder_(shared / (".hosts-" + place_.job)),
      patience_seconds_(patience_seconds),
      own_{host, platform::random_name()} {
  std::error_code told_by_post;
  std::filesystem::create_directories(folder_, told_by_post);
  post([](Notice&) {});
  for (std::size_t rank = 0; rank < place_.hosts; ++rank) glance_at(rank);
  beating_ = std::jthread([this](const std::stop_token& stop) {
    const std::chrono::duration<double> pause(std::min(patience_seconds_ / 10, 1.0));
    std::condition_variable_any never;
    std::mutex unshared;
    for (std::unique_lock lock(unshared);
         !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });) {
      try {
        post([](Notice&) {});
      } catch (const EnvironmentError&) {
        continue;  // if it lasts, the others find this host silent
      }
    }
  });
}

NoticeBoard::~NoticeBoard() try {
  beating_ = {};
  post([](Notice& own) { own.has_left = true; });
} catch (const std::exception&) {
  return;
}

Notice NoticeBoard::post(const std::function<void(Notice&)>& change) {
  const std::lock_guard lock(mutex_);
  change(own_);
  ++own_.beat;
  platform::replace_file(folder_ / std::to_string(place_.rank), dump_json(own_, -1));
  return own_;
}

void NoticeBoard::glance_at(std::size_t rank) {
  const auto [known, is_new] = others_.try_emplace(rank);
  Other& other = known->second;
  const auto notice = read_notice(folder_ / std::to_string(rank));
  if (!notice ||
      (other.notice && other.notice->token == notice->token && other.notice->beat == notice->beat))
    return;
  other = {notice, !is_new};
}

std::optional<Notice> NoticeBoard::await(std::size_t rank, std::uint64_t rounds) {
  return await(rank, [&](const Notice& other) { return other.rounds >= rounds; });
}

bool NoticeBoard::outlasts(std::size_t rank, std::uint64_t round) {
  const auto is_past = [&](const Notice& one) { return one.summed >= round || one.rounds > round; };
  const auto other = await(rank, is_past);
  return other && is_past(*other);
}

// After the process of the lowest rank that lives.
std::string NoticeBoard::name_job() {
  for (std::size_t rank = 0; rank < place_.rank; ++rank) {
    if (const auto other = await(rank, 0)) return platform::digest_of(place_.job + other->token);
  }
  return platform::digest_of(place_.job + own_.token);
}

std::optional<Notice> NoticeBoard::await(std::size_t rank,
                                         const std::function<bool(const Notice&)>& holds) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    if (run_is_stopping()) throw RunStopped();
    glance_at(rank);
    const Other& other = others_[rank];
    if (other.is_alive && other.notice->host == own_.host) {
      throw InputError(
          fmt::format("--across-hosts: two tasks run on {}; start one on each host", own_.host));
    }
    if (other.is_alive && (holds(*other.notice) || other.notice->has_left)) return other.notice;
    if (other.since_change.seconds() > patience_seconds_) return std::nullopt;
  }
}

std::string NoticeBoard::name_of(std::size_t rank) const {
  const auto other = others_.find(rank);
  return other != others_.end() && other->second.is_alive ? other->second.notice->host
                                                          : place_.name_of(rank);
}

}  // namespace twinbench
