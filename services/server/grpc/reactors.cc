#include "services/server/grpc/reactors.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "engine/core/arena.h"
#include "engine/core/status.h"
#include "services/server/grpc/failure.h"

namespace scoresheet::rpc {
namespace {

Credentials CredentialsOf(const Context& context) {
  return Credentials::Read([&metadata = context.client_metadata()](const char* name) {
    const auto header = metadata.find(name);
    if (header == metadata.end()) return std::string_view();
    return std::string_view(header->second.data(), header->second.size());
  });
}

// A copy of a ByteBuffer shares its slices.
absl::StatusOr<AnyMessage> Decode(const Method& method, grpc::ByteBuffer bytes) {
  constexpr size_t kGrowthInMemory = 12;  // About that of a batch of short moves.
  AnyMessage request = NewOnArena(*method.request, kGrowthInMemory * bytes.Length());
  if (!grpc::SerializationTraits<Message>::Deserialize(&bytes, request.get()).ok()) {
    return Invalid("a request is not a valid {}", request->GetTypeName());
  }
  return request;
}

absl::StatusOr<grpc::ByteBuffer> Encode(const absl::StatusOr<AnyMessage>& response) {
  RETURN_IF_ERROR(response.status());
  grpc::ByteBuffer bytes;
  bool owned = false;
  if (!grpc::SerializationTraits<Message>::Serialize(**response, &bytes, &owned).ok()) {
    return absl::InternalError("a response could not be encoded");
  }
  return bytes;
}

// The status that ends a call. A failure also leaves its trailers in `context`.
grpc::Status Conclude(Context& context, const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  const v1::Error error = ToTrailerError(status);
  context.AddTrailingMetadata(kReasonTrailer, v1::Reason_Name(error.reason()));
  context.AddTrailingMetadata(kErrorTrailer, error.SerializeAsString());
  return {static_cast<grpc::StatusCode>(status.code()), error.message()};
}

// Asks for a page only once the one before is on its way, so the client sets the pace.
class StreamReactor final : public WriteReactor {
 public:
  // The reactor deletes itself when the call is over.
  static StreamReactor* Serve(Context* context, const absl::StatusOr<AnyStream>& stream) {
    auto* reactor = new StreamReactor(context, stream.value_or(nullptr));
    stream.ok() ? reactor->Pull() : reactor->End(stream.status());
    return reactor;
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::CANCELLED);
    page_.Clear();  // An idle follower holds no page.
    Pull();
  }
  void OnCancel() override {
    if (stream_) stream_->Cancel();
  }
  void OnDone() override { delete this; }

 private:
  StreamReactor(Context* context, AnyStream stream)
      : context_(context), stream_(std::move(stream)) {}

  void Pull() {
    stream_->Next([this](absl::StatusOr<AnyMessage> page) {
      if (!page.ok() || *page == nullptr) return End(page.status());
      absl::StatusOr<grpc::ByteBuffer> bytes = Encode(page);
      if (!bytes.ok()) return End(bytes.status());
      page_.Swap(&*bytes);
      StartWrite(&page_);
    });
  }

  void End(const absl::Status& status) { Finish(Conclude(*context_, status)); }

  Context* const context_;
  const AnyStream stream_;
  grpc::ByteBuffer page_;
};

// Sends responses in the order of their requests. It stops reading while the window is full, and
// gRPC's flow control passes that on to the client.
class SessionReactor final : public BidiReactor {
 public:
  static constexpr size_t kWindow = 8;  // Requests whose responses have not been sent.

  // The reactor lives until the call is over and the session has given its last reply.
  static SessionReactor* Serve(Context* context, Api& api, const Method& method) {
    auto* reactor = new SessionReactor(context, method);
    const std::scoped_lock lock(reactor->mutex_);
    absl::StatusOr<AnySession> session = api.OpenSession(
        method, CredentialsOf(*context), [weak = std::weak_ptr(reactor->self_)](absl::Status why) {
          if (const auto self = weak.lock()) self->Interrupt(std::move(why));
        });
    if (session.ok()) {
      reactor->session_ = *std::move(session);
    } else {
      reactor->ending_ = session.status();
    }
    reactor->Advance();
    return reactor;
  }

  void OnReadDone(bool ok) override {
    std::optional<absl::Status> ending;
    if (!ok) {
      ending = session_->Close();
    } else if (absl::Status status = HandleRequest(); !status.ok()) {
      ending = std::move(status);
    }
    const std::scoped_lock lock(mutex_);
    reading_ = false;
    if (!ending_) ending_ = std::move(ending);
    Advance();
  }

  void OnWriteDone(bool ok) override {
    const std::scoped_lock lock(mutex_);
    if (!ok) return End(absl::CancelledError("the client has gone"));
    writing_ = false;
    window_.pop_front();
    Advance();
  }

  void OnDone() override {
    session_.reset();
    self_.reset();
  }

 private:
  using Slot = std::optional<absl::StatusOr<grpc::ByteBuffer>>;  // Empty until its reply comes.

  SessionReactor(Context* context, const Method& method) : context_(context), method_(method) {}

  // Ends the call once the responses that are due have been sent.
  void Interrupt(absl::Status why) {
    const std::scoped_lock lock(mutex_);
    if (!ending_) ending_ = std::move(why);
    Advance();
  }

  absl::Status HandleRequest() {
    ASSIGN_OR_RETURN(AnyMessage request, Decode(method_, incoming_));

    std::unique_lock lock(mutex_);
    if (finished_) return absl::OkStatus();
    Slot* slot = &window_.emplace_back();  // A deque does not move its elements.
    lock.unlock();                         // The reply may come before Handle returns.

    session_->Handle(std::move(request),
                     [self = self_, slot](const absl::StatusOr<AnyMessage>& response) {
                       absl::StatusOr<grpc::ByteBuffer> bytes = Encode(response);
                       const std::scoped_lock reply_lock(self->mutex_);
                       slot->emplace(std::move(bytes));
                       self->Advance();
                     });
    return absl::OkStatus();
  }

  // Starts whatever can start. Like End, it needs the mutex.
  void Advance() {
    if (finished_) return;
    if (window_.empty() && ending_) return End(*ending_);
    if (!writing_ && !window_.empty() && window_.front().has_value()) {
      const absl::StatusOr<grpc::ByteBuffer>& response = *window_.front();
      if (!response.ok()) return End(response.status());
      writing_ = true;
      StartWrite(&*response);
    }
    if (!reading_ && !ending_ && window_.size() < kWindow) {
      reading_ = true;
      StartRead(&incoming_);
    }
  }

  void End(const absl::Status& status) {
    finished_ = true;
    Finish(Conclude(*context_, status));
  }

  Context* const context_;
  const Method& method_;
  AnySession session_;
  std::shared_ptr<SessionReactor> self_{this};
  grpc::ByteBuffer incoming_;

  std::mutex mutex_;
  std::deque<Slot> window_;
  std::optional<absl::Status> ending_;  // Set when no more will be read; sent after the responses.
  bool reading_ = false;
  bool writing_ = false;
  bool finished_ = false;
};

}  // namespace

grpc::ServerUnaryReactor* ServeCall(Context* context, Api& api, const Method& method,
                                    const grpc::ByteBuffer& request, grpc::ByteBuffer* response) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const auto reply = [context, reactor, response](const absl::StatusOr<AnyMessage>& result) {
    absl::StatusOr<grpc::ByteBuffer> bytes = Encode(result);
    if (bytes.ok()) response->Swap(&*bytes);
    reactor->Finish(Conclude(*context, bytes.status()));
  };
  absl::StatusOr<AnyMessage> decoded = Decode(method, request);
  decoded.ok() ? api.Call(method, CredentialsOf(*context), *std::move(decoded), reply)
               : reply(decoded);
  return reactor;
}

WriteReactor* ServeStream(Context* context, Api& api, const Method& method,
                          const grpc::ByteBuffer& request) {
  absl::StatusOr<AnyMessage> decoded = Decode(method, request);
  if (!decoded.ok()) return StreamReactor::Serve(context, decoded.status());
  return StreamReactor::Serve(context,
                              api.OpenStream(method, CredentialsOf(*context), *std::move(decoded)));
}

BidiReactor* ServeSession(Context* context, Api& api, const Method& method) {
  return SessionReactor::Serve(context, api, method);
}

}  // namespace scoresheet::rpc
