#include "tools/client/client.h"

#include <arpa/inet.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/core/mutex.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

using google::protobuf::Message;
using Stub = grpc::GenericStub;

constexpr std::chrono::milliseconds kReconnectWait(250);

using ChannelCredentials = std::shared_ptr<grpc::ChannelCredentials>;

bool IsOnThisMachine(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr ipv4{};
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return host.starts_with("127.");
  return host == "localhost" || host == "[::1]" || address.starts_with("unix:");
}

absl::StatusOr<ChannelCredentials> CredentialsFor(const std::string& address,
                                                  const ClientOptions& options) {
  if (options.ca_file.empty()) {
    if (options.tls) return grpc::SslCredentials({});
    if (!options.token.empty() && !options.plaintext && !IsOnThisMachine(address)) {
      return Invalid(
          "the token would reach {} unencrypted: use --tls or --tls-ca, or say --plaintext (in "
          "C++, the ClientOptions of those names)",
          Quote(address));
    }
    return grpc::InsecureChannelCredentials();
  }
  const std::ifstream file(options.ca_file);
  if (!file) return Invalid("cannot read the CA file {}", Quote(options.ca_file));
  std::ostringstream text;
  text << file.rdbuf();
  // Given no roots, gRPC would trust the system's.
  if (text.view().find("-----BEGIN CERTIFICATE-----") == std::string_view::npos) {
    return Invalid("the CA file {} holds no PEM certificate", Quote(options.ca_file));
  }
  return grpc::SslCredentials({.pem_root_certs = text.str()});
}

grpc::ByteBuffer ToBuffer(const Message& message) {
  const grpc::Slice bytes(message.SerializeAsString());
  return {&bytes, 1};
}

bool ParseBuffer(grpc::ByteBuffer& bytes, Message& message) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
}

void Authorize(grpc::ClientContext& context, const std::string& token) {
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
}

std::shared_ptr<grpc::Channel> Dial(const std::string& address,
                                    const ChannelCredentials& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A server whose machine died closes nothing. Pings find that out, also on a silent stream.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 15'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A proxy named in the environment cannot reach this machine's loopback.
  if (IsOnThisMachine(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

// gRPC tells these from the server's own failures only by their words. OK for any other.
absl::Status ProxyFailure(const std::string& message) {
  constexpr std::string_view kHttpStatus = "Received http2 header with status: ";
  if (message.starts_with("Received RST_STREAM")) {
    return Refuse(v1::REASON_OUTCOME_UNKNOWN,
                  "the call was reset, as it is by a proxy when it passes a timeout or a limit on "
                  "size, such as nginx's client_max_body_size ({})",
                  message);
  }
  if (!message.starts_with(kHttpStatus)) return absl::OkStatus();
  const std::string http = message.substr(kHttpStatus.size());
  if (http == "413") {
    return Refuse(v1::REASON_LIMIT_EXCEEDED,
                  "a proxy refused the request for its size (HTTP 413): raise its limit, which in "
                  "nginx is client_max_body_size");
  }
  if (http != "502" && http != "503" && http != "504") return absl::OkStatus();
  return Refuse(v1::REASON_OUTCOME_UNKNOWN, "a proxy {} the server behind it (HTTP {})",
                http == "504" ? "gave up waiting for" : "cannot reach", http);
}

absl::Status StatusOf(const grpc::Status& status, const grpc::ClientContext& context) {
  if (status.ok()) return absl::OkStatus();
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto trailer = trailers.find("scoresheet-error-bin"); trailer != trailers.end()) {
    v1::Error error;
    if (error.ParseFromArray(trailer->second.data(), static_cast<int>(trailer->second.size()))) {
      return FromError(error);
    }
  }
  RETURN_IF_ERROR(ProxyFailure(status.error_message()));
  // A server that goes away in mid-call shows up under any of three codes.
  const bool dropped =
      status.error_code() == grpc::CANCELLED || status.error_code() == grpc::UNKNOWN;
  return {
      dropped ? absl::StatusCode::kUnavailable : static_cast<absl::StatusCode>(status.error_code()),
      status.error_message()};
}

// A streaming call whose operations block. gRPC's generic stub has only asynchronous ones.
class BlockingStream {
 public:
  explicit BlockingStream(const std::string& token) { Authorize(context_, token); }

  void Start(Stub stub, const char* path) {
    stream_ = stub.PrepareCall(&context_, path, &queue_);
    Await([&](void* tag) { stream_->StartCall(tag); });
  }

  bool Write(const Message& request, grpc::WriteOptions options = {}) {
    return Await([&](void* tag) { stream_->Write(ToBuffer(request), options, tag); });
  }

  bool Read(Message& response) {
    grpc::ByteBuffer bytes;
    return Await([&](void* tag) { stream_->Read(&bytes, tag); }) && ParseBuffer(bytes, response);
  }

  void WritesDone() {
    Await([&](void* tag) { stream_->WritesDone(tag); });
  }

  void Cancel() { context_.TryCancel(); }

  absl::Status Finish() {
    grpc::Status status;
    Await([&](void* tag) { stream_->Finish(&status, tag); });
    return StatusOf(status, context_);
  }

 private:
  // Starts an operation, and returns whether it succeeded. A reader and a writer share the queue,
  // so one of them polls it for both.
  bool Await(absl::FunctionRef<void(void*)> start) {
    std::optional<bool> result;
    start(&result);
    MutexLock lock(mutex_);
    while (!result.has_value()) {
      if (std::exchange(polling_, true)) {
        lock.Wait(polled_);
        continue;
      }
      lock.Unlock();
      void* tag = nullptr;
      bool ok = false;
      queue_.Next(&tag, &ok);
      lock.Lock();
      *static_cast<std::optional<bool>*>(tag) = ok;
      polling_ = false;
      polled_.notify_all();
    }
    return *result;
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;

  Mutex mutex_;
  bool polling_ ABSL_GUARDED_BY(mutex_) = false;
  std::condition_variable polled_;
};

template <typename Request>
class GrpcDuplexCall final : public DuplexCall<Request> {
 public:
  GrpcDuplexCall(Stub stub, const std::string& token) : stream_(token) {
    stream_.Start(std::move(stub), CallOf<Request>::kPath);
  }

  bool Write(const Request& request) override { return stream_.Write(request); }
  bool Read(ResponseTo<Request>& response) override { return stream_.Read(response); }
  void WritesDone() override { stream_.WritesDone(); }
  void Cancel() override { stream_.Cancel(); }
  absl::Status Finish() override { return stream_.Finish(); }

 private:
  BlockingStream stream_;
};

}  // namespace

absl::StatusOr<Client> Client::Open(const std::string& address, const ClientOptions& options) {
  // gRPC would take each for an outage, which is retried.
  if (address.empty() || address.starts_with("http://") || address.starts_with("https://")) {
    return Invalid("the server's address is HOST:PORT, not {}", Quote(address));
  }
  ASSIGN_OR_RETURN(const ChannelCredentials credentials, CredentialsFor(address, options));
  ASSIGN_OR_RETURN(Client client, Open(Dial(address, credentials), options));
  client.dialed_ = true;
  return client;
}

absl::StatusOr<Client> Client::Open(std::shared_ptr<grpc::Channel> channel,
                                    const ClientOptions& options) {
  // gRPC aborts the process over a header that it cannot send.
  if (!std::ranges::all_of(options.token, [](char c) { return c > ' ' && c <= '~'; })) {
    return Invalid("the token holds a space, a line break or a character that is not ASCII");
  }
  Client client(std::move(channel));
  client.options_ = options;
  return client;
}

Client::Client(const std::string& address)
    : channel_(Dial(address, grpc::InsecureChannelCredentials())), dialed_(true) {}

Client::Client(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

bool Client::IsConnected() const {
  return !dialed_ || channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY;
}

// gRPC completes a connection only while a thread waits on it, and a call that fails at once does
// not wait. Left to gRPC's fallback timer, a restarted server is found ten seconds late.
// The wait also gives a first connection a second try: gRPC 1.51 reads connect()'s errno after
// other calls, and so now and then takes a good connection for a failed one.
const std::shared_ptr<grpc::Channel>& Client::AwaitChannel() {
  if (!dialed_) return channel_;
  const grpc_connectivity_state state = channel_->GetState(/*try_to_connect=*/false);
  if (state == GRPC_CHANNEL_IDLE || state == GRPC_CHANNEL_TRANSIENT_FAILURE) {
    channel_->WaitForConnected(std::chrono::system_clock::now() + kReconnectWait);
  }
  return channel_;
}

std::unique_ptr<AppendCall> Client::OpenAppends() {
  return std::make_unique<GrpcDuplexCall<v1::AppendStreamRequest>>(Stub(AwaitChannel()),
                                                                   options_.token);
}

std::unique_ptr<ImportCall> Client::OpenImport() {
  return std::make_unique<GrpcDuplexCall<v1::ImportMatchesRequest>>(Stub(AwaitChannel()),
                                                                    options_.token);
}

absl::Status Client::Unary(const char* path, const Message& request, Message& response) {
  grpc::ClientContext context;
  Authorize(context, options_.token);
  if (options_.timeout.count() > 0) {
    context.set_deadline(std::chrono::system_clock::now() + options_.timeout);
  }
  grpc::CompletionQueue queue;
  const auto call =
      Stub(AwaitChannel()).PrepareUnaryCall(&context, path, ToBuffer(request), &queue);
  grpc::ByteBuffer bytes;
  grpc::Status status;
  call->StartCall();
  call->Finish(&bytes, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (status.ok() && !(ok && ParseBuffer(bytes, response))) {
    return absl::InternalError("the server's response does not parse");
  }
  return StatusOf(status, context);
}

absl::Status Client::ReadPages(const char* path, const Message& request, Message& page,
                               const std::function<absl::Status()>& take,
                               const std::stop_token& stop) {
  BlockingStream stream(options_.token);
  const std::stop_callback on_stop(stop, [&] { stream.Cancel(); });
  stream.Start(Stub(AwaitChannel()), path);
  stream.Write(request, grpc::WriteOptions().set_last_message());
  absl::Status taken;
  while (stream.Read(page)) {
    if (taken.ok()) taken = take();
    if (!taken.ok()) stream.Cancel();
  }
  const absl::Status ended = stream.Finish();
  taken.Update(!ended.ok() && stop.stop_requested() ? absl::CancelledError("asked to stop")
                                                    : ended);
  return taken;
}

}  // namespace scoresheet
