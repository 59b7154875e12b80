#include "services/server/grpc/call.h"

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/slice.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/mutex.h"
#include "engine/core/status.h"
#include "services/base/request_limits.h"
#include "services/server/grpc/reflection.h"
#include "services/server/grpc/status.h"

namespace scoresheet::rpc {

// Shared by the calls of one queue. Only when the last has gone can no operation start any more.
struct Endpoint {
  Endpoint(Api& api, Heartbeats& heartbeats, grpc::AsyncGenericService& service,
           grpc::ServerCompletionQueue& queue, std::stop_token end_calls)
      : api(api),
        heartbeats(heartbeats),
        service(service),
        queue(queue),
        end_calls(std::move(end_calls)) {}
  ~Endpoint() { queue.Shutdown(); }

  Api& api;
  Heartbeats& heartbeats;
  grpc::AsyncGenericService& service;
  grpc::ServerCompletionQueue& queue;
  const std::stop_token end_calls;
};

namespace {

// A caller that hears of its cancellation has not left, so the server has.
absl::Status ShuttingDown() {
  return Refuse(v1::REASON_OUTCOME_UNKNOWN,
                "the server is shutting down, and stopped the call; retry when it is back");
}

// It empties `buffer`.
absl::StatusOr<AnyMessage> Decode(const Method& method, grpc::ByteBuffer& buffer) {
  grpc::Slice bytes;
  const bool whole = buffer.TrySingleSlice(&bytes).ok() || buffer.DumpToSingleSlice(&bytes).ok();
  buffer.Clear();
  if (!whole) return Invalid("a request could not be read");
  size_t items = 0;
  return DecodeRequest(*method.request,
                       {reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, items);
}

absl::StatusOr<grpc::ByteBuffer> Encode(const absl::StatusOr<AnyMessage>& response) {
  RETURN_IF_ERROR(response.status());
  const grpc::Slice bytes((*response)->ByteSizeLong());
  (*response)->SerializeWithCachedSizesToArray(const_cast<uint8_t*>(bytes.begin()));
  return grpc::ByteBuffer(&bytes, 1);
}

// One call of any shape. It lives for as long as an operation or a reply is outstanding.
class Call : public std::enable_shared_from_this<Call> {
 public:
  explicit Call(std::shared_ptr<Endpoint> endpoint) : endpoint_(std::move(endpoint)) {}

  static void Accept(const std::shared_ptr<Endpoint>& endpoint) {
    const auto call = std::make_shared<Call>(endpoint);
    call->context_.AsyncNotifyWhenDone(&call->over_);
    endpoint->service.RequestCall(&call->context_, &call->wire_, &endpoint->queue, &endpoint->queue,
                                  call->Begin(call->accept_));
  }

  static void Complete(void* tag, bool ok) {
    auto& operation = *static_cast<Operation*>(tag);
    const std::shared_ptr<Call> call = std::move(operation.call);
    if (operation.then != nullptr) std::invoke(operation.then, *call, ok);
  }

 private:
  struct Operation {
    void (Call::*then)(bool ok);
    std::shared_ptr<Call> call;
  };
  struct Slot {
    size_t request_bytes;
    std::optional<absl::StatusOr<grpc::ByteBuffer>> response;
  };
  struct EndAtShutdown {
    void operator()() const {
      const std::shared_ptr<Call> self = call.lock();
      if (self == nullptr) return;
      self->stop_.request_stop();
      if (self->method_->session) self->EndSession(ShuttingDown());
    }

    std::weak_ptr<Call> call;
  };

  static constexpr size_t kWindow = 8;  // A session's requests whose responses are not yet sent.

  void* Begin(Operation& operation) {
    operation.call = shared_from_this();
    return &operation;
  }

  // They otherwise go with the first response, or with the status. Until nginx has them, our pings
  // do not put off its timeout.
  void SendHeaders() {
    if (std::exchange(headers_sent_, true)) return;
    // With no header of ours, gRPC may still merge them with the trailers.
    context_.AddInitialMetadata("cache-control", "no-store");
    wire_.SendInitialMetadata(Begin(send_headers_));
  }

  void Finish(const absl::Status& status) {
    if (status.message().size() > kShortMessageBytes) SendHeaders();
    wire_.Finish(ToGrpcStatus(absl::IsCancelled(status) ? ShuttingDown() : status, context_),
                 Begin(finish_));
  }

  Credentials ReadCredentials() const {
    Credentials credentials =
        Credentials::Read([&metadata = context_.client_metadata()](const char* name) {
          const auto header = metadata.find(name);
          if (header == metadata.end()) return std::string_view();
          return std::string_view(header->second.data(), header->second.size());
        });
    credentials.requester = requester_;
    credentials.request_bytes = request_bytes_;
    return credentials;
  }

  void OnAccepted(bool ok) {
    if (!ok) return;  // The server is shutting down.
    Begin(over_);     // gRPC completes it only for a call that has begun.
    Accept(endpoint_);
    requester_ = {std::hash<std::string>()(context_.peer()), stop_.get_token()};
    const bool reflects = context_.method() == ReflectionMethod().path;
    method_ = reflects ? &ReflectionMethod() : endpoint_->api.Find(context_.method());
    if (method_ == nullptr) {
      return wire_.Finish({grpc::StatusCode::UNIMPLEMENTED, ""}, Begin(finish_));
    }
    on_shutdown_.emplace(endpoint_->end_calls, EndAtShutdown{weak_from_this()});
    if (reflects) return OpenSession(DescribeServices(endpoint_->api));
    if (!method_->session) {
      const absl::Status known = endpoint_->api.Authenticate(*method_, ReadCredentials());
      if (!known.ok()) return Finish(known);
      return wire_.Read(&incoming_, Begin(read_request_));
    }
    const auto on_expiry = [weak = weak_from_this()](absl::Status why) {
      if (const auto self = weak.lock()) self->EndSession(std::move(why));
    };
    OpenSession(endpoint_->api.OpenSession(*method_, ReadCredentials(), on_expiry));
  }

  void OnOver(bool /*ok*/) { stop_.request_stop(); }

  // Goes on with `then`, which decodes what has been read.
  void RunDecoder(void (Call::*then)()) {
    endpoint_->api.RunDecoder(incoming_.Length(), requester_,
                              std::bind_front(then, shared_from_this()));
  }

  // The one request of a unary call or a stream.
  void OnRequest(bool ok) {
    if (!ok) return Finish(Invalid("the call has no request"));
    RunDecoder(&Call::HandleRequest);
  }

  void HandleRequest() {
    request_bytes_ = incoming_.Length();
    absl::StatusOr<AnyMessage> request = Decode(*method_, incoming_);
    if (!request.ok()) {
      endpoint_->api.CountUnparsed(ReadCredentials());
      return Finish(request.status());
    }
    if (method_->call) {
      return endpoint_->api.Call(*method_, ReadCredentials(), *std::move(request),
                                 std::bind_front(&Call::Respond, shared_from_this()));
    }
    absl::StatusOr<AnyStream> stream = OpenStream(*std::move(request));
    if (!stream.ok()) return Finish(stream.status());
    stream_ = *std::move(stream);
    SendHeaders();
    OnPageSent(true);
  }

  absl::StatusOr<AnyStream> OpenStream(AnyMessage request) {
    Api& api = endpoint_->api;
    if (context_.client_metadata().contains(kHeartbeatHeader)) {
      return endpoint_->heartbeats.OpenStream(api, *method_, ReadCredentials(), std::move(request));
    }
    return api.OpenStream(*method_, ReadCredentials(), std::move(request));
  }

  // What a cancelled call returns may lack something, and not say so.
  absl::StatusOr<grpc::ByteBuffer> EncodeReply(const absl::StatusOr<AnyMessage>& response) const {
    if (stop_.stop_requested()) return ShuttingDown();
    return Encode(response);
  }

  void Respond(const absl::StatusOr<AnyMessage>& response) {
    const absl::StatusOr<grpc::ByteBuffer> bytes = EncodeReply(response);
    if (!bytes.ok()) return Finish(bytes.status());
    wire_.WriteAndFinish(*bytes, {}, grpc::Status::OK, Begin(finish_));
  }

  // A stream is asked for a page only once the one before is on its way, so the client sets the
  // pace.
  void OnPageSent(bool ok) {
    if (!ok) return Finish(absl::CancelledError("the client has gone"));
    stream_->Next([self = shared_from_this()](const absl::StatusOr<AnyMessage>& page) {
      if (page.ok() && *page == nullptr) return self->Finish(absl::OkStatus());
      const absl::StatusOr<grpc::ByteBuffer> bytes = Encode(page);
      if (!bytes.ok()) return self->Finish(bytes.status());
      self->wire_.Write(*bytes, self->Begin(self->write_page_));
    });
  }

  // A session's responses go in the order of their requests. Reading stops while the window is
  // full, and gRPC's flow control passes that backpressure on to the client.
  void OpenSession(absl::StatusOr<AnySession> session) {
    if (!session.ok()) return EndSession(session.status());
    session_ = *std::move(session);
    const MutexLock lock(mutex_);
    if (!finished_) SendHeaders();
    Advance();
  }

  // Ends the call once the responses that are due have been sent.
  void EndSession(absl::Status status) {
    const MutexLock lock(mutex_);
    if (!ending_) ending_ = std::move(status);
    Advance();
  }

  void OnSessionRead(bool ok) {
    if (!ok) return EndSession(session_->Close());
    RunDecoder(&Call::HandleSessionRequest);
  }

  void HandleSessionRequest() {
    const size_t request_bytes = incoming_.Length();
    absl::StatusOr<AnyMessage> request = Decode(*method_, incoming_);
    if (!request.ok()) return EndSession(request.status());

    MutexLock lock(mutex_);
    if (finished_) return;
    Slot* slot = &window_.emplace_back(Slot{request_bytes});
    window_bytes_ += request_bytes;
    lock.Unlock();  // The reply may come before Handle returns.
    session_->Handle(*std::move(request),
                     [self = shared_from_this(), slot](const absl::StatusOr<AnyMessage>& response) {
                       absl::StatusOr<grpc::ByteBuffer> bytes = self->EncodeReply(response);
                       const MutexLock reply_lock(self->mutex_);
                       slot->response.emplace(std::move(bytes));
                       self->Advance();
                     });
    lock.Lock();
    reading_ = false;
    Advance();
  }

  void OnSessionWritten(bool ok) {
    const MutexLock lock(mutex_);
    writing_ = false;
    if (ok) {
      window_bytes_ -= window_.front().request_bytes;
      window_.pop_front();
    } else {
      window_.front().response = absl::CancelledError("the client has gone");
    }
    Advance();
  }

  // Starts whichever of a session's operations can start.
  void Advance() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (finished_) return;
    const bool can_write = !writing_ && !window_.empty() && window_.front().response;
    finished_ =
        can_write ? !window_.front().response->ok() : window_.empty() && ending_.has_value();
    if (finished_) return Finish(can_write ? window_.front().response->status() : *ending_);
    if (can_write) {
      writing_ = true;
      wire_.Write(**window_.front().response, Begin(write_session_));
    }
    if (!reading_ && !ending_ && window_.size() < kWindow &&
        window_bytes_ < limits::kRequestBytes) {
      reading_ = true;
      wire_.Read(&incoming_, Begin(read_session_));
    }
  }

  const std::shared_ptr<Endpoint> endpoint_;  // First, so that it goes last.
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter wire_{&context_};
  grpc::ByteBuffer incoming_;
  size_t request_bytes_ = 0;  // Of a unary call or a stream.
  const Method* method_ = nullptr;
  std::stop_source stop_;
  Requester requester_;
  AnyStream stream_;
  AnySession session_;
  bool headers_sent_ = false;
  std::optional<std::stop_callback<EndAtShutdown>> on_shutdown_;

  Operation accept_{&Call::OnAccepted};
  Operation over_{&Call::OnOver};
  Operation read_request_{&Call::OnRequest};
  Operation write_page_{&Call::OnPageSent};
  Operation read_session_{&Call::OnSessionRead};
  Operation write_session_{&Call::OnSessionWritten};
  Operation send_headers_{};
  Operation finish_{};

  Mutex mutex_;
  std::list<Slot> window_ ABSL_GUARDED_BY(mutex_);
  size_t window_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::optional<absl::Status> ending_ ABSL_GUARDED_BY(mutex_);  // Set when no more will be read.
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

QueueThread::QueueThread(Api& api, Heartbeats& heartbeats, grpc::AsyncGenericService& service,
                         grpc::ServerCompletionQueue& queue, const std::stop_token& end_calls)
    : endpoint_(std::make_shared<Endpoint>(api, heartbeats, service, queue, end_calls)) {
  constexpr int kAcceptsAtOnce = 16;
  for (int i = 0; i < kAcceptsAtOnce; ++i) Call::Accept(endpoint_);
  thread_ = std::jthread([&queue] {
    void* tag = nullptr;
    for (bool ok = false; queue.Next(&tag, &ok);) Call::Complete(tag, ok);
  });
}

}  // namespace scoresheet::rpc
