#include "monitor/collect/grpc.hpp"

#include "base/error.hpp"

#ifdef CLOSWRIGHT_GRPC

#include <dlfcn.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpc/support/alloc.h>

#include <array>
#include <chrono>

#include "base/text.hpp"

namespace closwright::monitor::rpc {
namespace {

void* symbol(const char* name) {
  static void* const library = dlopen(CLOSWRIGHT_GRPC, RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : dlsym(library, name);
}

#define GRPC(name)                                                                   \
  [] {                                                                               \
    static const auto function = reinterpret_cast<decltype(&::name)>(symbol(#name)); \
    return function;                                                                 \
  }()

constexpr gpr_timespec for_ever{INT64_MAX, 0, GPR_CLOCK_REALTIME};
constexpr gpr_timespec a_moment{0, 250'000'000, GPR_TIMESPAN};

std::string_view view(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

/// The text must outlive the call.
grpc_slice slice_of(const std::string& text) {
  return GRPC(grpc_slice_from_static_buffer)(text.data(), text.size());
}

grpc_channel* open_channel(const Call& call) {
  const auto number = [](const char* key, int value) {
    return grpc_arg{GRPC_ARG_INTEGER, const_cast<char*>(key), {.integer = value}};
  };
  std::array settings{number(GRPC_ARG_ENABLE_HTTP_PROXY, 0),
                      number(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, 64 << 20)};
  const grpc_channel_args arguments{settings.size(), settings.data()};
  grpc_channel_credentials* tls = GRPC(grpc_ssl_credentials_create)(
      call.authorities.empty() ? nullptr : call.authorities.c_str(), nullptr, nullptr, nullptr);
  grpc_channel* channel = GRPC(grpc_channel_create)(("dns:///" + call.address).c_str(), tls, &arguments);
  GRPC(grpc_channel_credentials_release)(tls);
  return channel;
}

class Stream {
 public:
  Stream(const Call& call, std::stop_token stop)
      : patience_(call.patience),
        stop_(std::move(stop)),
        channel_(open_channel(call)),
        queue_(GRPC(grpc_completion_queue_create_for_next)(nullptr)),
        call_(GRPC(grpc_channel_create_call)(channel_, nullptr, 0, queue_, slice_of(call.method), nullptr,
                                             for_ever, nullptr)) {
    metadata_.reserve(call.metadata.size());
    for (const auto& [key, value] : call.metadata) metadata_.push_back({slice_of(key), slice_of(value), {}});
    grpc_slice request = slice_of(call.request);
    request_ = GRPC(grpc_raw_byte_buffer_create)(&request, 1);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    GRPC(grpc_call_unref)(call_);
    GRPC(grpc_byte_buffer_destroy)(request_);
    GRPC(grpc_metadata_array_destroy)(&leading_);
    GRPC(grpc_metadata_array_destroy)(&trailing_);
    GRPC(grpc_completion_queue_destroy)(queue_);
    GRPC(grpc_channel_destroy)(channel_);
  }

  /// Our side stays open, since some switches take its end for that of the subscription.
  void begin() {
    std::array<grpc_op, 3> steps{{{.op = GRPC_OP_SEND_INITIAL_METADATA},
                                  {.op = GRPC_OP_SEND_MESSAGE},
                                  {.op = GRPC_OP_RECV_INITIAL_METADATA}}};
    steps[0].data.send_initial_metadata.count = metadata_.size();
    steps[0].data.send_initial_metadata.metadata = metadata_.data();
    steps[1].data.send_message.send_message = request_;
    steps[2].data.recv_initial_metadata.recv_initial_metadata = &leading_;
    run(steps.data(), steps.size());
  }

  bool receive(std::string& message) {
    grpc_byte_buffer* buffer = nullptr;
    grpc_op step{.op = GRPC_OP_RECV_MESSAGE};
    step.data.recv_message.recv_message = &buffer;
    run(&step, 1);
    if (buffer == nullptr) return false;
    grpc_byte_buffer_reader reader{};
    const bool readable = GRPC(grpc_byte_buffer_reader_init)(&reader, buffer) != 0;
    if (readable) {
      const grpc_slice whole = GRPC(grpc_byte_buffer_reader_readall)(&reader);
      message = view(whole);
      GRPC(grpc_slice_unref)(whole);
      GRPC(grpc_byte_buffer_reader_destroy)(&reader);
    }
    GRPC(grpc_byte_buffer_destroy)(buffer);
    return readable;
  }

  Ending end() {
    grpc_status_code status = GRPC_STATUS_UNKNOWN;
    grpc_slice details{};
    grpc_op step{.op = GRPC_OP_RECV_STATUS_ON_CLIENT};
    step.data.recv_status_on_client = {&trailing_, &status, &details, nullptr};
    run(&step, 1);
    const std::string said = base::printable(view(details).substr(0, 300));
    GRPC(grpc_slice_unref)(details);
    if (silent_) return {"it fell silent"};
    return {"gRPC status " + std::to_string(status) + " " + said,
            status != GRPC_STATUS_UNAVAILABLE && status != GRPC_STATUS_UNAUTHENTICATED &&
                status != GRPC_STATUS_PERMISSION_DENIED};
  }

 private:
  /// Returns only when the steps are over, since they point to the caller's variables.
  void run(const grpc_op* steps, std::size_t count) {
    base::ensure(GRPC(grpc_call_start_batch)(call_, steps, count, this, nullptr) == GRPC_CALL_OK,
                 "gRPC takes a batch");
    const auto deadline = std::chrono::steady_clock::now() + patience_;
    do {
      silent_ = silent_ || std::chrono::steady_clock::now() > deadline;
      if (silent_ || stop_.stop_requested()) GRPC(grpc_call_cancel)(call_, nullptr);
    } while (GRPC(grpc_completion_queue_next)(queue_, a_moment, nullptr).type == GRPC_QUEUE_TIMEOUT);
  }

  std::chrono::milliseconds patience_;
  std::stop_token stop_;
  grpc_channel* channel_;
  grpc_completion_queue* queue_;
  grpc_call* call_;
  std::vector<grpc_metadata> metadata_;
  grpc_byte_buffer* request_ = nullptr;
  grpc_metadata_array leading_{};
  grpc_metadata_array trailing_{};
  bool silent_ = false;
};

}  // namespace

void load() {
  // The soname vouches for the other functions.
  if (symbol("grpc_init") == nullptr)
    throw base::InputError({"--gnmi"}, CLOSWRIGHT_GRPC " cannot be loaded", "Install gRPC's library.");
  GRPC(grpc_init)();
}

Ending stream(const Call& call, const std::function<void(std::string_view)>& take,
              const std::stop_token& stop) {
  Stream own(call, stop);
  own.begin();
  for (std::string message; own.receive(message);) take(message);
  return own.end();
}

}  // namespace closwright::monitor::rpc

#else

namespace closwright::monitor::rpc {

void load() {
  throw base::InputError({"--gnmi"}, "this closwright was built without gRPC",
                         "Run scripts/setup, and build it again.");
}

Ending stream(const Call&, const std::function<void(std::string_view)>&, const std::stop_token&) {
  throw std::logic_error("gRPC is loaded before it is used");
}

}  // namespace closwright::monitor::rpc

#endif
