#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <thread>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/address.h"
#include "services/server/api.h"
#include "tools/cli/access_options.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/duration.h"
#include "tools/cli/failure.h"
#include "tools/cli/files.h"
#include "tools/cli/service.h"
#include "tools/cli/stop_signals.h"

namespace scoresheet::cli {
namespace {

// Each client holds a socket, and a process usually starts with room for only 1,024.
void RaiseFileLimit() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// Ready at a stop signal. The process then has 4 s, whatever may be stuck, such as a disk or its
// own start. To the store that exit is a crash, which loses nothing.
std::future<void> WatchForStop() {
  std::promise<void> signalled;
  std::future<void> future = signalled.get_future();
  std::thread([signals = StopSignals(), signalled = std::move(signalled)]() mutable {
    constexpr std::chrono::seconds kLimit{4};
    signals.Wait();
    signalled.set_value();
    std::this_thread::sleep_for(kLimit);
    spdlog::warn("some work did not stop in {} s; exiting without it", kLimit.count());
    std::_Exit(0);
  }).detach();
  return future;
}

class ServeCommand final : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Path("--data DIR", options_.data, "The store's folder, made if need be");
    arguments.Text("--store URL", options_.store,
                   "Instead, a PostgreSQL database that servers may share");
    arguments.Exclude("--data", "--store");
    arguments.Switch("--allow-data-loss", options_.allow_data_loss,
                     "Use it even if a crash or a failover could lose writes");
    arguments.Path("--signing-key FILE", options_.signing_key,
                   "An Ed25519 private key to sign with, in place of its own");
    arguments.Text("--listen HOST:PORT", options_.listen, "For gRPC; port 0 picks a free one");
    arguments.Text("--http HOST:PORT", http_,
                   fmt::format("For the console and the HTTP API, or off; {} if it is free",
                               kDefaultHttpAddress));
    arguments.Texts("--allow-origin ORIGIN", options_.http.origins,
                    "Lets web pages from there call the HTTP API");
    arguments.Texts("--allow-frame ORIGIN", options_.http.frame_origins,
                    "Lets web pages from there embed a replay");
    arguments.Text("--webhook URL", webhook_url_, "Posts each match that finishes there");
    arguments.Path("--webhook-secret FILE", webhook_secret_,
                   "Holds the whsec_ secret to sign with");
    arguments.Text("--keepalive TIME", keepalive_,
                   "Pings a connection that is quiet for so long, 20s by default");
    arguments.Text("--idle TIME", idle_,
                   "Ends a live match with no event for so long, such as 30m or 7d");
    arguments.Number(
        "--cached-matches N", options_.cached_matches, 1,
        fmt::format("Live matches to keep in memory, {} by default", kDefaultCachedMatches));
    arguments.Number(
        "--max-streams N", options_.max_streams, 1,
        fmt::format("Refuses streams past so many open ones, {} by default", kDefaultMaxStreams));
    access_.Declare(arguments);
    arguments.Path("--backups DIR", options_.backups, "The folder that backups must go in");
    arguments.Text("--metrics HOST:PORT", options_.metrics,
                   "Serves /metrics there, to anyone who can reach it");
    arguments.Choice("--log-level LEVEL", options_.log.level, {"debug", "info", "warning", "error"},
                     "Log from this level up, info by default");
    arguments.Choice("--log-format F", options_.log.format, {"text", "json"}, "The log's lines");
    arguments.AllowSettings();
  }

  absl::StatusOr<Exit> Run() override {
    StartLogging(options_.log);
    if (options_.data.empty() && options_.store.empty()) {
      // systemd sets it, so that a unit need not fix --data, which would exclude --store.
      const char* const state = std::getenv("STATE_DIRECTORY");
      if (state == nullptr || *state == '\0')
        return CouldNotRun("--data is required, or --store for PostgreSQL");
      const std::string_view folders = state;
      options_.data = folders.substr(0, folders.find(':'));
    }
    if (!options_.store.empty() && options_.signing_key.empty()) {
      return CouldNotRun(
          "--store needs --signing-key, the same file for every server. Make one with `openssl "
          "genpkey -algorithm ed25519 -out signing-key.pem`");
    }
    if (options_.listen.empty()) return CouldNotRun("--listen: expected HOST:PORT");
    RETURN_IF_ERROR(access_.ApplyTo(options_));
    RETURN_IF_ERROR(ReadWebhook());
    options_.http.listen = HttpAddress();
    if (!idle_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration idle, ParseDurationOption("--idle", idle_));
      options_.idle_ms = absl::ToInt64Milliseconds(idle);
    }
    if (!keepalive_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration quiet, ParseDurationOption("--keepalive", keepalive_));
      if (quiet > absl::Hours(1)) return CouldNotRun("--keepalive: at most 1h");
      options_.security.keepalive = absl::ToChronoSeconds(quiet);
    }
    if (std::error_code error;
        !options_.backups.empty() && !std::filesystem::is_directory(options_.backups, error)) {
      return CouldNotRun(fmt::format("--backups: there is no folder {}", options_.backups));
    }
    RaiseFileLimit();

    const std::future<void> stop = WatchForStop();
    ASSIGN_OR_RETURN(const auto service, Service::Start(options_));
    stop.wait();
    return Exit::kOk;
  }

 private:
  absl::Status ReadWebhook() {
    if (webhook_url_.empty() != webhook_secret_.empty()) {
      return CouldNotRun("--webhook and --webhook-secret go together");
    }
    if (webhook_url_.empty()) return absl::OkStatus();
    WebhookEndpoint& webhook = options_.webhook.emplace();
    const absl::StatusOr<std::string> secrets =
        ReadTextFile(webhook_secret_, "a secret", limits::kKiB);
    absl::Status read =
        Within("--webhook", webhook.SetUrl(webhook_url_, options_.security.plaintext));
    read.Update(secrets.ok() ? Within(webhook_secret_, webhook.SetSecrets(*secrets))
                             : secrets.status());
    return read.ok() ? read : CouldNotRun(MessageOf(read));
  }

  // A second server on one machine should not fail because a default port is taken.
  std::string HttpAddress() const {
    if (!http_.empty()) return http_ == "off" ? "" : http_;
    const absl::Status free = CheckFree(*ParseListenAddress(kDefaultHttpAddress));
    if (free.ok()) return kDefaultHttpAddress;
    spdlog::warn("There will be no console: {}. Choose a port with --http.", MessageOf(free));
    return "";
  }

  std::string http_;
  std::string idle_;
  std::string keepalive_;
  std::string webhook_url_;
  std::string webhook_secret_;
  AccessOptions access_;
  Service::Options options_{.create = true, .listen = kDefaultAddress, .log = {.level = "info"}};
};

}  // namespace

void AddServe(CommandLine& commands) {
  commands.Add("serve", "Run the service until SIGTERM or Ctrl-C",
               "serve --data store --listen 127.0.0.1:7420", std::make_unique<ServeCommand>());
}

}  // namespace scoresheet::cli
