#pragma once

#include <array>
#include <cstddef>

// The part of NCCL's interface that twinbench calls, which is the same since its version 2.13.
// Toolkits do not bring its header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

struct ncclUniqueId {
  std::array<char, 128> bytes;
};
struct ncclComm;
enum ncclResult_t { ncclSuccess = 0, ncclSystemError = 2, ncclRemoteError = 6 };
enum ncclDataType_t { ncclUint32 = 3 };
enum ncclRedOp_t { ncclSum = 0 };

ncclResult_t ncclGetVersion(int* version);
const char* ncclGetErrorString(ncclResult_t status);
const char* ncclGetLastError(ncclComm* unused);
ncclResult_t ncclGetUniqueId(ncclUniqueId* id);
ncclResult_t ncclGroupStart();
ncclResult_t ncclGroupEnd();
ncclResult_t ncclCommInitRank(ncclComm** made, int ranks, ncclUniqueId id, int rank);
ncclResult_t ncclCommGetAsyncError(ncclComm* member, ncclResult_t* status);
ncclResult_t ncclCommAbort(ncclComm* member);
ncclResult_t ncclCommDestroy(ncclComm* member);
ncclResult_t ncclAllReduce(const void* terms, void* sums, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm* member, void* stream);
}
// NOLINTEND(readability-identifier-naming)
