#pragma once

#include <microhttpd.h>

#include <atomic>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "services/server/api.h"
#include "services/server/http/connect.h"
#include "services/server/http/origins.h"
#include "services/server/http/suspended_connections.h"

namespace scoresheet::http {

// What all of a server's exchanges share.
struct HttpContext {
  HttpContext(Api& api, Origins origins) : api(api), origins(std::move(origins)) {}

  Api& api;
  Origins origins;
  SuspendedConnections suspended;
  std::atomic<size_t> body_bytes = 0;  // Of the requests still being read.
  std::atomic<size_t> exchanges = 0;
};

// One request and its response. The library calls it from one thread at a time, and never while
// its connection is suspended, which is the only time that the API's reply touches it.
class Exchange {
 public:
  Exchange(HttpContext& context, MHD_Connection* connection);
  ~Exchange();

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
  void DropBody();

  std::string_view Header(const char* name) const;
  Credentials ReadCredentials() const;
  MHD_Result Fail(const absl::Status& status, std::optional<unsigned> http_status = std::nullopt);
  MHD_Result Send(unsigned http_status, const char* content_type, MHD_Response* response);

  HttpContext& context_;
  MHD_Connection* const connection_;
  bool origin_allowed_ = false;
  std::string body_;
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
