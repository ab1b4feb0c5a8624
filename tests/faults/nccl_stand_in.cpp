// A stand-in for libnccl.so.2, over the memory of cuda_stand_in.cpp. Processes add up through files
// in TWINBENCH_NCCL_FOLDER. TWINBENCH_NCCL_FAULT spoils only sums with another process:
//
//   wrong  one word that this process sends     slow  each sum takes it 0.3 s more
//   dead   it cannot start                      hung  it never sends
//   killed its run is killed in a sum
//
// and `local` spoils one word of any sum.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "backends/collectives/nccl_calls.hpp"

struct ncclComm {
  std::filesystem::path folder;
  int ranks = 0, rank = 0, sums = 0;
};

namespace {

using namespace std::chrono_literals;

struct Pending {
  const std::uint32_t* terms;
  std::uint32_t* sums;
  std::size_t count;
  ncclComm* member;
};
std::vector<Pending> pending;

bool fault_is(const std::string& name) {
  const char* fault = std::getenv("TWINBENCH_NCCL_FAULT");
  return fault != nullptr && fault == name;
}

std::filesystem::path file_of(const ncclComm& member, int rank, int sum) {
  return member.folder / (std::to_string(rank) + '-' + std::to_string(sum));
}

void send(const std::vector<std::uint32_t>& words, const ncclComm& first) {
  const std::filesystem::path unfinished = file_of(first, first.rank, -1);
  std::ofstream(unfinished)
      .write(reinterpret_cast<const char*>(words.data()), 4 * std::ssize(words));
  std::filesystem::rename(unfinished, file_of(first, first.rank, first.sums));
  // Whoever has sent the last has read the one before.
  std::filesystem::remove(file_of(first, first.rank, first.sums - 2));
}

// False if another process has left.
bool add_received(std::vector<std::uint32_t>& total, const ncclComm& first) {
  std::vector<std::uint32_t> words(total.size() + 1);
  for (int rank = 0; rank < first.ranks; rank += static_cast<int>(words.back())) {
    while (!std::filesystem::exists(file_of(first, rank, first.sums))) {
      if (std::filesystem::exists(first.folder / "left") &&
          !std::filesystem::exists(file_of(first, rank, first.sums)))
        return false;
      std::this_thread::sleep_for(1ms);
    }
    std::ifstream(file_of(first, rank, first.sums))
        .read(reinterpret_cast<char*>(words.data()), 4 * std::ssize(words));
    for (std::size_t at = 0; at < total.size(); ++at) total[at] += words[at];
  }
  return true;
}

ncclResult_t add_up(const std::vector<Pending>& calls) {
  ncclComm& first = *calls[0].member;
  const std::size_t count = calls[0].count;
  const bool is_shared = std::ssize(calls) < first.ranks;
  std::vector<std::uint32_t> words(count), total(count);
  for (const Pending& call : calls) {
    for (std::size_t at = 0; at < count; ++at) words[at] += call.terms[at];
  }
  if (count > 1 && first.sums > 4 && fault_is(is_shared ? "wrong" : "local"))
    words[count / 3] ^= 16;
  if (count > 1 && is_shared && fault_is("slow")) std::this_thread::sleep_for(300ms);
  if (is_shared && fault_is("hung")) std::this_thread::sleep_for(1h);
  if (is_shared && fault_is("killed")) {
    kill(getppid(), SIGKILL);
    _exit(1);
  }
  words.push_back(calls.size());
  send(words, first);
  if (!add_received(total, first)) return ncclRemoteError;
  ++first.sums;
  for (const Pending& call : calls) std::ranges::copy(total, call.sums);
  return ncclSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
ncclResult_t ncclGetVersion(int* version) {
  *version = 22800;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t status) {
  return status == ncclRemoteError ? "remote process exited" : "unhandled system error";
}

const char* ncclGetLastError(ncclComm*) {
  return "";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  std::to_string(std::random_device()()).copy(id->bytes.data(), id->bytes.size());
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  return pending.empty() ? ncclSuccess : add_up(std::exchange(pending, {}));
}

ncclResult_t ncclCommInitRank(ncclComm** made, int ranks, ncclUniqueId id, int rank) {
  *made = new ncclComm{
      std::filesystem::path(std::getenv("TWINBENCH_NCCL_FOLDER")) / id.bytes.data(), ranks, rank};
  std::filesystem::create_directories((*made)->folder);
  return fault_is("dead") ? ncclSystemError : ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm*, ncclResult_t* status) {
  return *status = ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm* member) {
  std::ofstream(member->folder / "left") << member->rank;
  delete member;
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm* member) {
  return ncclCommAbort(member);
}

ncclResult_t ncclAllReduce(const void* terms, void* sums, std::size_t count, ncclDataType_t,
                           ncclRedOp_t, ncclComm* member, void*) {
  pending.push_back(
      {static_cast<const std::uint32_t*>(terms), static_cast<std::uint32_t*>(sums), count, member});
  return ncclSuccess;
}
// NOLINTEND(readability-named-parameter)
