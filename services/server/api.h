#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/core/registry.h"
#include "services/access/token_policy.h"
#include "services/admin/backup_policy.h"
#include "services/base/method.h"
#include "services/signing/key_file.h"
#include "services/store/store.h"
#include "services/webhooks/endpoint.h"

namespace scoresheet {

inline constexpr uint32_t kDefaultCachedMatches = 110'000;
inline constexpr uint32_t kDefaultMaxStreams = 10'000;

// What a call's headers say of its caller.
struct Credentials {
  // `header` gives the value of the header with a lower-case name, or nothing.
  static Credentials Read(absl::FunctionRef<std::string_view(const char*)> header);

  std::string_view token;  // The bearer token, or empty.
  bool forwarded = false;  // A proxy says that it passed the call on.

  // Set by the transport. Its tenant is the connection, until a token names a better one.
  Requester requester;
  size_t request_bytes = 0;  // As it was sent, which padding can make far more than it holds.
};

// Every call of the API, as the protos describe it, for any transport to adapt. Thread-safe.
// No call blocks: the work is done on the API's own threads.
class Api {
 public:
  struct Options {
    std::function<int64_t()> now_ms;  // Unset, the system's clock.
    size_t cached_matches = kDefaultCachedMatches;
    int64_t idle_ms = 0;     // If set, a live match with no event for this long ends as abandoned.
    std::string token_keys;  // Their folder. With none, every caller may do everything.
    TokenPolicy token_policy;
    bool trusts_everyone = false;    // Without keys, even callers on other machines.
    std::map<Role, uint32_t> rates;  // Calls a second for each token, in place of the defaults.
    std::set<std::string, std::less<>> analyst_labels;  // The private ones that they may see.
    KeyFile signing_key;
    BackupPolicy backups;
    std::string data_folder;  // Where the erasure log is kept, if the store has a folder.
    size_t max_streams = kDefaultMaxStreams;
    // False if one command has the server to itself. Then its jobs do not give way to play, and the
    // summaries catch up only when a call says so.
    bool shared = true;
    bool probes_store = false;  // For `ready`.
    std::optional<WebhookEndpoint> webhook;
  };

  // The games are those of `registry` and the scripts in `store`. The store must outlive the API,
  // and the API its streams and sessions.
  static absl::StatusOr<std::unique_ptr<Api>> Open(Store& store, const Registry& registry,
                                                   Options options);

  // Waits until every call has had its reply.
  ~Api();

  // Ends, as UNAVAILABLE, the streams and long polls that wait for news, now or later. It is the
  // first step of a shutdown; other calls go on.
  void StopWaiting();

  // For health checks: false while the store fails its probe, and from StopWaiting on.
  bool ready() const;

  // Whether it checks tokens.
  bool has_keys() const;

  const std::vector<Method>& methods() const;

  // Null if no method has this path.
  const Method* Find(std::string_view path) const;

  // Runs `decode`, which parses a request of `bytes` and makes its call: at once if that is small,
  // and otherwise on another thread, so that the transport's other connections do not wait.
  void RunDecoder(size_t bytes, const Requester& requester, std::function<void()> decode);

  // Lets a transport refuse a stranger before it buffers the request. A failure counts as a call.
  absl::Status Authenticate(const Method& method, const Credentials& credentials);

  // Counts a request that was read, and does not parse, against its token's rate.
  void CountUnparsed(const Credentials& credentials);

  // The three ways in, one for each shape of method.
  void Call(const Method& method, const Credentials& credentials, AnyMessage request, Reply reply);
  absl::StatusOr<AnyStream> OpenStream(const Method& method, const Credentials& credentials,
                                       AnyMessage request);
  // If the token expires, later requests fail, and `on_expiry` is told on another thread, so that
  // the transport can end an idle session. It must not block, and may come after the session's end.
  absl::StatusOr<AnySession> OpenSession(const Method& method, const Credentials& credentials,
                                         std::function<void(absl::Status)> on_expiry = nullptr);

 private:
  struct Parts;
  explicit Api(std::unique_ptr<Parts> parts);

  absl::StatusOr<AnyStream> AuthorizeStream(const Method& method, const Credentials& credentials,
                                            AnyMessage request);
  absl::StatusOr<AnySession> AuthorizeSession(const Method& method, const Credentials& credentials,
                                              std::function<void(absl::Status)> on_expiry);

  std::unique_ptr<Parts> parts_;
};

}  // namespace scoresheet
