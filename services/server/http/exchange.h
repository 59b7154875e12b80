#pragma once

#include <microhttpd.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "services/server/api.h"
#include "services/server/heartbeats.h"
#include "services/server/http/anonymous_connections.h"
#include "services/server/http/connect.h"
#include "services/server/http/content_policy.h"
#include "services/server/http/origins.h"
#include "services/server/http/suspended_connections.h"
#include "services/server/http/uploads.h"
#include "services/server/tls_certificate.h"

namespace scoresheet::http {

// How long a client may neither speak nor read. Waiting for the server is free.
inline constexpr std::chrono::seconds kSilence{60};

// What all of a server's exchanges share.
struct HttpContext {
  HttpContext(Api& api, Origins origins, ContentPolicy policy, size_t max_anonymous,
              std::chrono::seconds keepalive)
      : api(api),
        origins(std::move(origins)),
        policy(std::move(policy)),
        anonymous(max_anonymous),
        heartbeats(keepalive) {}

  Api& api;
  Origins origins;
  ContentPolicy policy;
  SuspendedConnections suspended;
  AnonymousConnections anonymous;
  Uploads uploads;
  Heartbeats heartbeats;
  std::shared_ptr<const TlsCertificate> tls;
  std::atomic<size_t> exchanges = 0;
};

// One request and its response. The library calls it from one thread at a time, and never while
// its connection is suspended, which is the only time that the API's reply touches it.
class Exchange {
 public:
  Exchange(HttpContext& context, MHD_Connection* connection);
  ~Exchange();

  // Called when the headers are whole.
  void Begin(std::string_view verb, std::string_view path, std::string_view version);

  void Receive(std::string_view part_of_body);

  // Called when the body is whole, and again when a call has its reply or its stream.
  MHD_Result Respond(std::string_view verb, std::string_view path);

 private:
  MHD_Result ServeAsset(std::string_view path);
  MHD_Result AnswerPreflight();
  MHD_Result ServeMethod(const Method& method);
  absl::StatusOr<std::vector<AnyMessage>> TakeRequests(const Method& method);
  absl::StatusOr<AnyStream> OpenStream(const Method& method);
  void StartCall(const Method& method);
  void StartStream(const Method& method);
  MHD_Result SendStream();
  ssize_t ReadStream(char* buffer, size_t room);
  void EndStream(const absl::Status& status);
  absl::StatusOr<std::string> TakeBody();

  std::string_view Header(const char* name) const;
  Credentials ReadCredentials() const;
  MHD_Result Fail(const absl::Status& status, std::optional<unsigned> http_status = std::nullopt);
  MHD_Result Send(unsigned http_status, const char* content_type, MHD_Response* response);

  HttpContext& context_;
  MHD_Connection* const connection_;
  std::string_view asset_path_;  // Of the page or file that it serves, if any.
  bool origin_allowed_ = false;
  bool speaks_http_1_0_ = false;
  bool authenticated_ = false;
  std::optional<Uploads::Id> upload_;  // Unset, the body is not kept.
  size_t body_bytes_ = 0;
  absl::Status body_status_;
  Codec codec_;
  std::stop_source stop_;
  bool streaming_ = false;

  std::optional<absl::StatusOr<std::string>> reply_;  // Of a unary call.
  AnyStream stream_;                                  // Null once it has ended.
  std::string page_;
  size_t page_sent_ = 0;
};

}  // namespace scoresheet::http
