#include "services/server/http/exchange.h"

#include <algorithm>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/server/console/assets.h"
#include "services/server/http/half_duplex.h"

namespace scoresheet::http {
namespace {

constexpr std::chrono::seconds kAnonymousBodyTime{5};
constexpr size_t kStreamBufferBytes = 4 * limits::kKiB;  // Each idle follower holds one.

MHD_Response* Copy(std::string_view bytes) {
  return MHD_create_response_from_buffer(bytes.size(), const_cast<char*>(bytes.data()),
                                         MHD_RESPMEM_MUST_COPY);
}

absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

// A caller that hears of its cancellation has not left, so the server has.
absl::Status AsHeard(const absl::Status& status) {
  return absl::IsCancelled(status) ? ShuttingDown() : status;
}

absl::StatusOr<AnyMessage> TheOnly(std::vector<AnyMessage> requests) {
  if (requests.size() != 1) return Invalid("this call takes one request, not {}", requests.size());
  return std::move(requests[0]);
}

}  // namespace

Exchange::Exchange(HttpContext& context, MHD_Connection* connection)
    : context_(context), connection_(connection) {
  ++context_.exchanges;
}

Exchange::~Exchange() {
  stop_.request_stop();
  if (upload_) TakeBody().IgnoreError();
  if (!authenticated_) context_.anonymous.Add(connection_, kSilence);
  --context_.exchanges;
}

void Exchange::Begin(std::string_view verb, std::string_view path, std::string_view version) {
  speaks_http_1_0_ = version == MHD_HTTP_VERSION_1_0;
  if (const Method* method = context_.api.Find(path); method != nullptr && verb == "POST") {
    body_status_ = context_.api.Authenticate(*method, ReadCredentials());
    authenticated_ = body_status_.ok();
  }
  if (!authenticated_) return context_.anonymous.Add(connection_, kAnonymousBodyTime);
  context_.anonymous.Remove(connection_);
  upload_ = context_.uploads.Begin();
}

// A body that is refused is still read to its end, or its sender might never see the answer.
void Exchange::Receive(std::string_view part_of_body) {
  if (!upload_) return;
  body_bytes_ += part_of_body.size();
  body_status_ = CheckLimit("a request", body_bytes_, limits::kRequestBytes, "bytes");
  if (!body_status_.ok()) return TakeBody().IgnoreError();
  context_.uploads.Append(*upload_, part_of_body);
}

absl::StatusOr<std::string> Exchange::TakeBody() {
  return context_.uploads.Take(*std::exchange(upload_, std::nullopt));
}

MHD_Result Exchange::Respond(std::string_view verb, std::string_view path) {
  if (streaming_) return SendStream();
  if (reply_) {
    if (!reply_->ok()) return Fail(AsHeard(reply_->status()));
    return Send(MHD_HTTP_OK, codec_.content_type(), Copy(**reply_));
  }
  if (!authenticated_) context_.anonymous.Remove(connection_);
  if ((verb == "GET" || verb == "HEAD") && (path == "/healthz" || path == "/readyz")) {
    // For anybody, by any name. The cause is only in the log, since it may name hosts.
    if (path == "/healthz" || context_.api.ready()) {
      return Send(MHD_HTTP_OK, "text/plain", Copy("ok\n"));
    }
    return Send(MHD_HTTP_SERVICE_UNAVAILABLE, "text/plain", Copy("not ready\n"));
  }
  const absl::Status allowed = context_.origins.Check(Header("Host"), Header("Origin"));
  origin_allowed_ = allowed.ok();
  // A proxy may rewrite Host, so that our own pages seem foreign. They send no preflight, and a
  // foreign page cannot make a call without one, since no content type of ours is a form's.
  const bool must_be_allowed = verb == "OPTIONS" || context_.origins.trusts_loopback();
  if (must_be_allowed && !origin_allowed_) return Fail(allowed);

  if (verb == "OPTIONS") return AnswerPreflight();
  if (const Method* method = context_.api.Find(path)) {
    if (verb == "POST") return ServeMethod(*method);
    return Fail(Invalid("a call is made with POST"), MHD_HTTP_METHOD_NOT_ALLOWED);
  }
  if (verb == "GET" && path == metrics::kPath) {
    if (!context_.api.has_keys())
      return Send(MHD_HTTP_OK, metrics::kContentType, Copy(metrics::Text()));
    return Fail(Refuse(v1::REASON_NOT_ALLOWED,
                       "a server with keys shows its metrics only on the port given to --metrics"));
  }
  if (verb == "GET" || verb == "HEAD") return ServeAsset(path);
  return Fail(absl::UnimplementedError(fmt::format("there is no call {}", Quote(path))),
              MHD_HTTP_NOT_FOUND);
}

MHD_Result Exchange::ServeAsset(std::string_view path) {
  const auto assets = ConsoleAssets();
  const auto asset = std::ranges::find(assets, path == "/" ? "/index.html" : path, &Asset::path);
  if (asset == assets.end()) {
    return Fail(
        Refuse(v1::REASON_UNKNOWN_NAME, "there is no page {}; the console is at /", Quote(path)));
  }
  asset_path_ = asset->path;
  return Send(MHD_HTTP_OK, std::string(asset->content_type).c_str(), Copy(asset->bytes));
}

MHD_Result Exchange::AnswerPreflight() {
  MHD_Response* response = Copy("");
  MHD_add_response_header(response, "Access-Control-Allow-Methods", "POST");
  // The origin is trusted, and each tracing library adds headers of its own.
  const std::string asked(Header("Access-Control-Request-Headers"));
  if (!asked.empty())
    MHD_add_response_header(response, "Access-Control-Allow-Headers", asked.c_str());
  MHD_add_response_header(response, "Access-Control-Max-Age", "7200");
  return Send(MHD_HTTP_NO_CONTENT, nullptr, response);
}

MHD_Result Exchange::ServeMethod(const Method& method) {
  const Codec expected{.json = true, .enveloped = !method.call};
  const std::optional<Codec> codec = Codec::FromContentType(Header("Content-Type"));
  if (!codec || codec->enveloped != expected.enveloped) {
    return Fail(Invalid("Content-Type: {} takes {}, not {}", method.descriptor->name(),
                        expected.content_type(), Quote(Header("Content-Type"))),
                MHD_HTTP_UNSUPPORTED_MEDIA_TYPE);
  }
  codec_ = *codec;
  if (!context_.suspended.Suspend(connection_, stop_)) return Fail(ShuttingDown());
  const auto start = method.call ? &Exchange::StartCall : &Exchange::StartStream;
  context_.api.RunDecoder(body_bytes_, ReadCredentials().requester,
                          std::bind_front(start, this, std::cref(method)));
  return MHD_YES;
}

absl::StatusOr<std::vector<AnyMessage>> Exchange::TakeRequests(const Method& method) {
  RETURN_IF_ERROR(body_status_);
  if (const auto coding = Header("Content-Encoding"); !coding.empty() && coding != "identity") {
    return absl::UnimplementedError("Content-Encoding: only identity is supported");
  }
  ASSIGN_OR_RETURN(const std::string body, TakeBody());
  auto requests = codec_.Decode(*method.request, body);
  if (!requests.ok()) context_.api.CountUnparsed(ReadCredentials());
  return requests;
}

void Exchange::StartCall(const Method& method) {
  const auto resume = [this](const absl::StatusOr<AnyMessage>& response) {
    if (response.ok()) {
      reply_.emplace(codec_.Encode(**response));
    } else {
      reply_.emplace(response.status());
    }
    context_.suspended.Resume(connection_);
  };
  auto requests = TakeRequests(method);
  if (!requests.ok()) return resume(requests.status());
  context_.api.Call(method, ReadCredentials(), std::move(requests->front()), resume);
}

absl::StatusOr<AnyStream> Exchange::OpenStream(const Method& method) {
  ASSIGN_OR_RETURN(std::vector<AnyMessage> requests, TakeRequests(method));
  if (method.session) {
    ASSIGN_OR_RETURN(AnySession session, context_.api.OpenSession(method, ReadCredentials()));
    return std::make_shared<HalfDuplex>(std::move(session), std::move(requests));
  }
  ASSIGN_OR_RETURN(AnyMessage request, TheOnly(std::move(requests)));
  if (!Header(kHeartbeatHeader).empty()) {
    return context_.heartbeats.OpenStream(context_.api, method, ReadCredentials(),
                                          std::move(request));
  }
  return context_.api.OpenStream(method, ReadCredentials(), std::move(request));
}

void Exchange::StartStream(const Method& method) {
  if (absl::StatusOr<AnyStream> stream = OpenStream(method); stream.ok()) {
    stream_ = *std::move(stream);
  } else {
    EndStream(stream.status());
  }
  streaming_ = true;
  context_.suspended.Resume(connection_);
}

MHD_Result Exchange::SendStream() {
  const auto read = [](void* self, uint64_t /*position*/, char* buffer, size_t room) {
    return static_cast<Exchange*>(self)->ReadStream(buffer, room);
  };
  return Send(
      MHD_HTTP_OK, codec_.content_type(),
      MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, kStreamBufferBytes, read, this, nullptr));
}

// Asks for a page only once the one before is on its way, so the client sets the pace.
ssize_t Exchange::ReadStream(char* buffer, size_t room) {
  if (page_sent_ < page_.size()) {
    const size_t size = page_.copy(buffer, room, page_sent_);
    page_sent_ += size;
    return static_cast<ssize_t>(size);
  }
  if (!stream_) return MHD_CONTENT_READER_END_OF_STREAM;
  std::string().swap(page_);  // An idle follower holds no page.
  page_sent_ = 0;
  if (!context_.suspended.Suspend(connection_, stop_)) {
    EndStream(ShuttingDown());
    return ReadStream(buffer, room);
  }
  AnyStream(stream_)->Next([this](const absl::StatusOr<AnyMessage>& page) {
    if (page.ok() && *page != nullptr) {
      page_ = codec_.Encode(**page);
    } else {
      EndStream(page.status());
    }
    context_.suspended.Resume(connection_);
  });
  return 0;
}

void Exchange::EndStream(const absl::Status& status) {
  page_ = EndOfStream(AsHeard(status));
  stream_ = nullptr;
}

std::string_view Exchange::Header(const char* name) const {
  const char* value = MHD_lookup_connection_value(connection_, MHD_HEADER_KIND, name);
  return value == nullptr ? "" : value;
}

Credentials Exchange::ReadCredentials() const {
  Credentials credentials = Credentials::Read([this](const char* name) { return Header(name); });
  credentials.requester = {std::hash<MHD_Connection*>()(connection_), stop_.get_token()};
  credentials.request_bytes = body_bytes_;
  // With its defaults, nginx adds no header, and only this gives it away.
  if (speaks_http_1_0_) credentials.forwarded = true;
  return credentials;
}

MHD_Result Exchange::Fail(const absl::Status& status, std::optional<unsigned> http_status) {
  const unsigned code = http_status.value_or(HttpStatusOf(status));
  const v1::Reason reason = ReasonOf(status);
  MHD_Response* response = Copy(ErrorBody(status));
  if (response == nullptr) return MHD_NO;
  MHD_add_response_header(response, kReasonHeader, v1::Reason_Name(reason).c_str());
  // LIMIT_EXCEEDED is 429 too, and is not worth a retry.
  if (reason == v1::REASON_OVERLOADED || absl::IsUnavailable(status)) {
    MHD_add_response_header(response, "Retry-After", "1");
  }
  if (code == MHD_HTTP_UNAUTHORIZED) {  // RFC 6750, section 3.
    MHD_add_response_header(response, "WWW-Authenticate",
                            ReadCredentials().token.empty()
                                ? R"(Bearer realm="scoresheet")"
                                : R"(Bearer realm="scoresheet", error="invalid_token")");
  }
  if (code == MHD_HTTP_METHOD_NOT_ALLOWED)
    MHD_add_response_header(response, "Allow", "POST, OPTIONS");
  return Send(code, "application/json", response);
}

MHD_Result Exchange::Send(unsigned http_status, const char* content_type, MHD_Response* response) {
  if (response == nullptr) return MHD_NO;
  const auto add = [response](const char* name, const char* value) {
    MHD_add_response_header(response, name, value);
  };
  if (content_type != nullptr) add("Content-Type", content_type);
  if (const std::string origin(Header("Origin")); origin_allowed_ && !origin.empty()) {
    add("Access-Control-Allow-Origin", origin.c_str());
    add("Access-Control-Expose-Headers", "Retry-After, Scoresheet-Reason, WWW-Authenticate");
  }
  if (stream_) add("X-Accel-Buffering", "no");  // Or nginx holds pages back.
  add("Vary", "Origin");
  add("Cache-Control", "no-store");
  for (const auto& [name, value] : context_.policy.HeadersFor(asset_path_))
    add(name, value.c_str());
  add("Referrer-Policy", "no-referrer");
  add("X-Content-Type-Options", "nosniff");
  const MHD_Result queued = MHD_queue_response(connection_, http_status, response);
  MHD_destroy_response(response);
  return queued;
}

}  // namespace scoresheet::http
