#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "harness/hosts/job_place.hpp"
#include "platform/stopwatch.hpp"
#include "results/model/result.hpp"

namespace twinbench {

// All that a host tells the others of its job.
struct Notice {
  std::string host, token;  // the token is of this process alone
  std::uint64_t beat = 0;
  std::uint64_t rounds = 0;  // that it has come to
  std::uint64_t summed = 0;  // the last of them whose sum it has seen to its end
  std::uint64_t cards = 0;
  bool has_left = false;
  std::vector<HostPair> pairs;
};

// How the hosts of a job meet: each keeps one file fresh in a folder that they share. An earlier
// job may have left its own there, and clocks differ, so only a notice that changes counts.
class NoticeBoard {
 public:
  // Throws EnvironmentError.
  NoticeBoard(JobPlace place, const std::filesystem::path& shared, const std::string& host,
              double patience_seconds);
  NoticeBoard(const NoticeBoard&) = delete;
  NoticeBoard& operator=(const NoticeBoard&) = delete;
  ~NoticeBoard();

  const JobPlace& place() const { return place_; }
  const std::filesystem::path& folder() const { return folder_; }
  Notice post(const std::function<void(Notice&)>& change);

  // Its notice, once it has come to so many rounds or has left. Nothing once it has been silent for
  // too long. Throws RunStopped, and InputError if it has this host's name.
  std::optional<Notice> await(std::size_t rank, std::uint64_t rounds);
  // Whether it lives to the end of that round's sum.
  bool outlasts(std::size_t rank, std::uint64_t round);
  // Of this start of the job: torchrun's variables are the same at each.
  std::string name_job();
  std::string name_of(std::size_t rank) const;

 private:
  struct Other {
    std::optional<Notice> notice;
    bool is_alive = false;
    Stopwatch since_change;
  };

  void glance_at(std::size_t rank);
  std::optional<Notice> await(std::size_t rank, const std::function<bool(const Notice&)>& holds);

  JobPlace place_;
  std::filesystem::path folder_;
  double patience_seconds_;
  std::map<std::size_t, Other> others_;
  std::mutex mutex_;
  Notice own_;
  std::jthread beating_;
};

}  // namespace twinbench
