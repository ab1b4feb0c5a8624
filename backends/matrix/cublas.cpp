// MatrixLibrary through cuBLASLt, found at run time. It is the interface of cuBLAS that has every
// format, and the one that machine-learning frameworks call.

#include "backends/cuda/api.hpp"

#if __has_include(<cublasLt.h>)

#include <cublasLt.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "backends/matrix/formats.hpp"
#include "platform/names.hpp"

namespace twinbench::cuda {
namespace {

const std::string kCublasName = platform::cublas_library(CUBLAS_VER_MAJOR);
const char* const kCublasLibrary = kCublasName.c_str();

#define CUBLAS_TRY(function, ...) TWINBENCH_DRIVER_CALL(kCublasLibrary, function, __VA_ARGS__)
#define CUBLAS(function, ...) check_cublas(CUBLAS_TRY(function, __VA_ARGS__), #function)

void check_cublas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  using Kind = DeviceError::Kind;
  throw DeviceError(
      status == CUBLAS_STATUS_ALLOC_FAILED ? Kind::allocation
      : status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH
          ? Kind::unsupported
          : Kind::other,
      fmt::format("{} failed: {}", call, CUBLAS_TRY(cublasLtGetStatusString, status)));
}

struct CublasTypes {
  cudaDataType operands;
  cudaDataType sums;
  cublasComputeType_t computation;
};

// In the order of formats.h.
constexpr std::array<CublasTypes, kFormats> kCublasTypes = {{
    {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
    {CUDA_R_8F_E4M3, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
    {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F},
    {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
}};

struct CublasRelease {
  void operator()(cublasLtHandle_t handle) const { CUBLAS_TRY(cublasLtDestroy, handle); }
  void operator()(cublasLtMatmulDesc_t made) const { CUBLAS_TRY(cublasLtMatmulDescDestroy, made); }
  void operator()(cublasLtMatrixLayout_t made) const {
    CUBLAS_TRY(cublasLtMatrixLayoutDestroy, made);
  }
  void operator()(cublasLtMatmulPreference_t made) const {
    CUBLAS_TRY(cublasLtMatmulPreferenceDestroy, made);
  }
};
template <typename Handle>
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, CublasRelease>;

Held<cublasLtMatrixLayout_t> layout_of(cudaDataType type, std::uint64_t rows,
                                       std::uint64_t columns) {
  cublasLtMatrixLayout_t layout = nullptr;
  CUBLAS(cublasLtMatrixLayoutCreate, &layout, type, rows, columns, rows);
  return Held<cublasLtMatrixLayout_t>(layout);
}

// One shape of product, as the library wants it described.
struct Product {
  Held<cublasLtMatmulDesc_t> operation;
  Held<cublasLtMatrixLayout_t> a, b, c;
  cublasLtMatmulHeuristicResult_t method{};
  int methods_found = 0;
  bool has_run = false;
};

class Cublas final : public MatrixLibrary {
 public:
  Cublas(Device& device, Held<cublasLtHandle_t> handle)
      : device_(device), handle_(std::move(handle)), workspace_(device.allocate(32 << 20)) {}

  std::string name() const override {
    const std::size_t version = CUBLAS_TRY(cublasLtGetVersion, );
    return fmt::format("cuBLASLt {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  bool offers(unsigned format, std::uint64_t order) override {
    return product(format, order, order).methods_found > 0;
  }

  void enqueue(unsigned format, std::uint64_t order, const Buffer& a, const Buffer& b,
               const Buffer& c, std::uint64_t first_row, std::uint64_t rows) override {
    static constexpr double kOneF64 = 1;
    static constexpr float kOneF32 = 1;
    static constexpr i32 kOneI32 = 1;
    static constexpr u64 kZero = 0;  // in any of the three
    const void* one = &kOneF32;
    if (format == kF64) one = &kOneF64;
    if (format == kI8) one = &kOneI32;
    const auto row = [order](const Buffer& matrix, std::uint64_t index) {
      return std::bit_cast<void*>(address(matrix) + index * (matrix.size() / order));
    };
    Product& shape = product(format, order, rows);
    std::optional<Compilation> loading;  // of the kernel for this shape
    if (!std::exchange(shape.has_run, true)) {
      loading.emplace();
      note_compilation(device_);
    }
    CUBLAS(cublasLtMatmul, handle_.get(), shape.operation.get(), one, row(b, 0), shape.b.get(),
           row(a, first_row), shape.a.get(), &kZero, row(c, first_row), shape.c.get(),
           row(c, first_row), shape.c.get(), shape.methods_found > 0 ? &shape.method.algo : nullptr,
           row(*workspace_, 0), workspace_->size(), stream(device_));
  }

 private:
  // The library stores by columns, so it sees C transposed, which is B times A transposed.
  Product& product(unsigned format, std::uint64_t order, std::uint64_t rows) {
    const auto [place, is_new] = products_.try_emplace({format, order, rows});
    Product& shape = place->second;
    if (!is_new) return shape;
    const Compilation compilation;
    const auto [operands, sums, computation] = kCublasTypes.at(format);
    const cublasOperation_t transposed = CUBLAS_OP_T;
    cublasLtMatmulDesc_t operation = nullptr;
    CUBLAS(cublasLtMatmulDescCreate, &operation, computation, sums);
    shape.operation.reset(operation);
    CUBLAS(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
           sizeof transposed);
    shape.a = layout_of(operands, order, rows);
    shape.b = layout_of(operands, order, order);
    shape.c = layout_of(sums, order, rows);
    cublasLtMatmulPreference_t wishes = nullptr;
    CUBLAS(cublasLtMatmulPreferenceCreate, &wishes);
    const Held<cublasLtMatmulPreference_t> held_wishes(wishes);
    const std::uint64_t room = workspace_->size();
    CUBLAS(cublasLtMatmulPreferenceSetAttribute, wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
           &room, sizeof room);
    // It fails for a format that the card lacks, which leaves no method found.
    CUBLAS_TRY(cublasLtMatmulAlgoGetHeuristic, handle_.get(), operation, shape.b.get(),
               shape.a.get(), shape.c.get(), shape.c.get(), wishes, 1, &shape.method,
               &shape.methods_found);
    return shape;
  }

  Device& device_;
  Held<cublasLtHandle_t> handle_;
  std::unique_ptr<Buffer> workspace_;
  std::map<std::tuple<unsigned, std::uint64_t, std::uint64_t>, Product> products_;
};

}  // namespace

std::unique_ptr<MatrixLibrary> load_cublas(Device& device) {
  const Compilation compilation;
  stream(device);
  // A library that does not start is no fault of the card: our own kernels stand in.
  cublasLtHandle_t handle = nullptr;
  if (!load_vendor_library(kCublasLibrary) ||
      CUBLAS_TRY(cublasLtCreate, &handle) != CUBLAS_STATUS_SUCCESS) {
    return nullptr;
  }
  return std::make_unique<Cublas>(device, Held<cublasLtHandle_t>(handle));
}

}  // namespace twinbench::cuda

#else

std::unique_ptr<twinbench::MatrixLibrary> twinbench::cuda::load_cublas(Device& /*device*/) {
  return nullptr;
}

#endif
