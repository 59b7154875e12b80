#include "services/webhooks/poster.h"

#include <curl/curl.h>

#include <array>
#include <list>
#include <utility>

#include "engine/core/status.h"
#include "services/base/ret_check.h"

namespace scoresheet {
namespace {

// NOLINTBEGIN(google-runtime-int): libcurl takes `long`.

// One request, which runs in `multi` for as long as this lives.
class Transfer {
 public:
  Transfer(CURLM* multi, const WebhookEndpoint& endpoint, const WebhookMessage& message,
           int64_t now_ms)
      : multi_(multi), easy_(curl_easy_init()) {
    constexpr long kTimeoutS = 15;  // The least that the spec recommends.
    const std::string timestamp = std::to_string(now_ms / 1000);
    AddHeader("Content-Type: application/json");
    AddHeader("webhook-id: " + message.id);
    AddHeader("webhook-timestamp: " + timestamp);
    AddHeader("webhook-signature: " + endpoint.Sign(message.id, timestamp, message.body));

    // libcurl follows no redirect unless it is told to.
    curl_easy_setopt(easy_, CURLOPT_URL, endpoint.url.c_str());
    curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_);
    curl_easy_setopt(easy_, CURLOPT_USERAGENT, "Scoresheet");
    curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, message.body.c_str());
    curl_easy_setopt(easy_, CURLOPT_TIMEOUT, kTimeoutS);
    curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, error_.data());
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, &Discard);
    curl_easy_setopt(easy_, CURLOPT_PRIVATE, this);
    if (endpoint.on_loopback) curl_easy_setopt(easy_, CURLOPT_PROXY, "");
    curl_multi_add_handle(multi_, easy_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_cleanup(easy_);
    curl_slist_free_all(headers_);
  }

  // Gives each transfer that has ended its code.
  static void Collect(CURLM* multi) {
    int left = 0;
    while (const CURLMsg* ended = curl_multi_info_read(multi, &left)) {
      Transfer* transfer = nullptr;
      curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &transfer);
      transfer->code_ = ended->data.result;
    }
  }

  // The answer's status decides, whatever becomes of its body.
  WebhookPoster::Result result() const {
    long http_status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &http_status);
    curl_easy_getinfo(easy_, CURLINFO_RETRY_AFTER, &retry_after);
    if (http_status / 100 == 2) return {};
    // The error's own text has the time that it took, so each would be logged as a new failure.
    const bool tls = code_ == CURLE_PEER_FAILED_VERIFICATION;
    const std::string why =
        http_status < 200
            ? (tls ? error_.data() : curl_easy_strerror(code_))
            : fmt::format("the receiver answers {}{}", http_status,
                          http_status / 100 == 3 ? ", and no redirect is followed" : "");
    return {absl::UnavailableError(why), std::chrono::seconds(retry_after)};
  }

 private:
  static size_t Discard(char* /*bytes*/, size_t size, size_t count, void* /*unused*/) {
    return size * count;
  }

  void AddHeader(const std::string& line) { headers_ = curl_slist_append(headers_, line.c_str()); }

  CURLM* const multi_;
  CURL* const easy_;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  CURLcode code_ = CURLE_FAILED_INIT;
};

// NOLINTEND(google-runtime-int)

}  // namespace

WebhookPoster::WebhookPoster(WebhookEndpoint endpoint) : endpoint_(std::move(endpoint)) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_ = curl_multi_init();
}

WebhookPoster::~WebhookPoster() { curl_multi_cleanup(multi_); }

absl::StatusOr<std::vector<WebhookPoster::Result>> WebhookPoster::Post(
    std::span<const WebhookMessage> messages, int64_t now_ms,
    absl::FunctionRef<absl::Status()> go_on) {
  constexpr int kPollMs = 100;
  std::list<Transfer> transfers;
  for (const WebhookMessage& message : messages) {
    transfers.emplace_back(multi_, endpoint_, message, now_ms);
  }
  while (true) {
    int running = 0;
    RET_CHECK(curl_multi_perform(multi_, &running) == CURLM_OK);
    if (running == 0) break;
    RETURN_IF_ERROR(go_on());
    RET_CHECK(curl_multi_poll(multi_, nullptr, 0, kPollMs, nullptr) == CURLM_OK);
  }
  Transfer::Collect(multi_);
  std::vector<Result> results;
  results.reserve(transfers.size());
  for (const Transfer& transfer : transfers) results.push_back(transfer.result());
  return results;
}

}  // namespace scoresheet
