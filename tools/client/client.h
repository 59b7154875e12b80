// A blocking C++ client. gRPC's headers, which are slow to compile, stay behind this one.

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "scoresheet/v1/calls.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace scoresheet {

// Takes each page of a stream. A failure ends the call, which then returns it.
template <typename T>
using Take = std::function<absl::Status(T&&)>;

// A call that streams both ways. One thread may write while another reads.
template <typename Request>
class DuplexCall {
 public:
  virtual ~DuplexCall() = default;

  // Both are false once the call has ended.
  virtual bool Write(const Request& request) = 0;
  virtual bool Read(ResponseTo<Request>& response) = 0;

  virtual void WritesDone() = 0;
  virtual void Cancel() = 0;

  // How the call ended. Ask once, after the last write, when `Read` has returned false.
  virtual absl::Status Finish() = 0;
};

using AppendCall = DuplexCall<v1::AppendStreamRequest>;   // See also Writer.
using ImportCall = DuplexCall<v1::ImportMatchesRequest>;  // See also Importer.

struct ClientOptions {
  std::string token;                     // Sent with every call, as `authorization: Bearer TOKEN`.
  bool tls = false;                      // Checks the server against the system's roots.
  std::string ca_file;                   // Checks it against this PEM file instead. Implies `tls`.
  std::chrono::milliseconds timeout{0};  // For each unary call. Zero is none.
  bool plaintext = false;                // Lets the token go to another machine without TLS.
};

// Thread-safe, and copies share one connection.
// A refusal comes back as the service made it, so ReasonOf and ToError work on it.
// A connection that fails or drops is UNAVAILABLE, and the next call connects again.
class Client {
 public:
  // Connects to HOST:PORT at the first call, so it fails only if the options are unusable.
  static absl::StatusOr<Client> Open(const std::string& address, const ClientOptions& options = {});

  // Calls over a channel of your own, such as one in this process. It ignores the TLS options.
  static absl::StatusOr<Client> Open(std::shared_ptr<grpc::Channel> channel,
                                     const ClientOptions& options = {});

  // The same two, with no options.
  explicit Client(const std::string& address);
  explicit Client(std::shared_ptr<grpc::Channel> channel);

  // Makes the unary call that takes a `Request`.
  template <typename Request>
  absl::StatusOr<ResponseTo<Request>> Call(const Request& request) {
    ResponseTo<Request> response;
    if (absl::Status status = Unary(CallOf<Request>::kPath, request, response); !status.ok()) {
      return status;
    }
    return response;
  }

  // Makes the streaming call that takes a `Request`, and gives `take` each response. Another
  // thread may end it through `stop`, which makes it CANCELLED.
  template <typename Request>
  absl::Status Stream(const Request& request, const Take<ResponseTo<Request>>& take,
                      const std::stop_token& stop = {}) {
    ResponseTo<Request> page;
    return ReadPages(
        CallOf<Request>::kPath, request, page, [&] { return take(std::exchange(page, {})); }, stop);
  }

  // Tells a server that answers UNAVAILABLE from one that cannot be reached.
  bool IsConnected() const;

  std::unique_ptr<AppendCall> OpenAppends();
  std::unique_ptr<ImportCall> OpenImport();

  // Gives `take` every page of a listing.
  template <typename Request, typename TakePage>
  absl::Status List(Request request, const TakePage& take) {
    do {
      const auto page = Call(request);
      if (absl::Status status = page.ok() ? take(*page) : page.status(); !status.ok()) {
        return status;
      }
      request.set_cursor(page->next_cursor());
    } while (!request.cursor().empty());
    return absl::OkStatus();
  }

 private:
  using Message = google::protobuf::Message;

  // Waits briefly for a connection, if there is none.
  const std::shared_ptr<grpc::Channel>& AwaitChannel();
  absl::Status Unary(const char* path, const Message& request, Message& response);
  absl::Status ReadPages(const char* path, const Message& request, Message& page,
                         const std::function<absl::Status()>& take, const std::stop_token& stop);

  std::shared_ptr<grpc::Channel> channel_;
  ClientOptions options_;
  bool dialed_ = false;
};

}  // namespace scoresheet
