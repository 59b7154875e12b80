#include "services/server/acceptor.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "services/base/metrics.h"

namespace scoresheet {
namespace {

void Tune(int socket, std::chrono::seconds keepalive) {
  const auto set = [socket](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, static_cast<int>(keepalive.count()));
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);  // For the answer to a probe, or to data.
}

}  // namespace

int DescriptorsForConnections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return static_cast<int>(std::min<rlim_t>(files.rlim_cur, INT_MAX)) / 4 * 3;
}

Acceptor::Acceptor(int listener, std::chrono::seconds keepalive, Take take)
    : listener_(listener),
      keepalive_(keepalive),
      take_(std::move(take)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Acceptor::~Acceptor() {
  thread_.request_stop();
  shutdown(listener_, SHUT_RDWR);  // Wakes the thread.
  thread_.join();
  close(listener_);
}

void Acceptor::Run(const std::stop_token& stop) const {
  metrics::Counter& refused = metrics::CounterOf(
      "refused_connections_total", "Connections that were closed at once, for lack of room.");
  std::chrono::steady_clock::time_point next_warning;
  while (!stop.stop_requested()) {
    pollfd ready{.fd = listener_, .events = POLLIN};
    poll(&ready, 1, -1);
    sockaddr_storage storage{};
    auto* const peer = reinterpret_cast<sockaddr*>(&storage);
    socklen_t peer_size = sizeof storage;
    const int socket = accept4(listener_, peer, &peer_size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) {
      if (errno != EAGAIN && !stop.stop_requested())
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    // A new descriptor gets the lowest free number, so this keeps the highest for other uses.
    if (socket < DescriptorsForConnections()) {
      Tune(socket, keepalive_);
      if (take_(socket, peer, peer_size)) continue;
    } else {
      close(socket);
    }
    refused.Increment();
    if (const auto now = std::chrono::steady_clock::now(); now >= next_warning) {
      next_warning = now + std::chrono::minutes(1);
      spdlog::warn("refusing connections: too many are open. The limit on open files allows {}",
                   DescriptorsForConnections());
    }
  }
}

}  // namespace scoresheet
