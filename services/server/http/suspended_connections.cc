#include "services/server/http/suspended_connections.h"

#include <microhttpd.h>
#include <poll.h>

#include <chrono>
#include <vector>

namespace scoresheet::http {

// The library does not watch a suspended socket, so it would never notice that a caller left.
SuspendedConnections::SuspendedConnections()
    : sweeper_("cancel abandoned calls", {.pause = std::chrono::seconds(1), .run_first = false},
               [this](const std::stop_token&) {
                 CancelCalls(/*only_abandoned=*/true);
                 return absl::OkStatus();
               }) {}

SuspendedConnections::~SuspendedConnections() { Close(); }

bool SuspendedConnections::Suspend(MHD_Connection* connection, std::stop_source stop) {
  const int socket =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  const MutexLock lock(mutex_);
  if (closed_) return false;
  MHD_suspend_connection(connection);
  suspended_.emplace(connection, Suspended{socket, std::move(stop)});
  return true;
}

void SuspendedConnections::Resume(MHD_Connection* connection) {
  const MutexLock lock(mutex_);
  suspended_.erase(connection);
  MHD_resume_connection(connection);
  if (closed_) resumed_.notify_all();
}

void SuspendedConnections::Close() {
  MutexLock lock(mutex_);
  closed_ = true;
  lock.Unlock();
  CancelCalls(/*only_abandoned=*/false);
  lock.Lock();
  while (!suspended_.empty()) lock.Wait(resumed_);
}

void SuspendedConnections::CancelCalls(bool only_abandoned) {
  std::vector<pollfd> sockets;
  std::vector<std::stop_source> stops;
  MutexLock lock(mutex_);
  for (const auto& [connection, suspended] : suspended_) {
    sockets.push_back({.fd = suspended.socket, .events = POLLRDHUP});
    stops.push_back(suspended.stop);
  }
  poll(sockets.data(), sockets.size(), 0);
  lock.Unlock();  // A cancelled call may reply at once.
  for (size_t i = 0; i < stops.size(); ++i) {
    if (!only_abandoned || sockets[i].revents != 0) stops[i].request_stop();
  }
}

}  // namespace scoresheet::http
