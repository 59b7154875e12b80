#include "services/server/http/suspended_connections.h"

#include <microhttpd.h>
#include <poll.h>

#include <chrono>
#include <vector>

namespace scoresheet::http {

SuspendedConnections::SuspendedConnections() : sweeper_([this] { CancelAbandonedStreams(); }) {}

SuspendedConnections::~SuspendedConnections() { Close(); }

bool SuspendedConnections::Suspend(MHD_Connection* connection, AnyStream stream) {
  const int socket =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  const std::lock_guard lock(mutex_);
  if (closed_) return false;
  MHD_suspend_connection(connection);
  suspended_.emplace(connection, Suspended{socket, std::move(stream)});
  return true;
}

void SuspendedConnections::Resume(MHD_Connection* connection) {
  const std::lock_guard lock(mutex_);
  suspended_.erase(connection);
  MHD_resume_connection(connection);
  if (closed_) changed_.notify_all();
}

void SuspendedConnections::Close() {
  std::unique_lock lock(mutex_);
  if (std::exchange(closed_, true)) return;
  changed_.notify_all();
  lock.unlock();
  sweeper_.join();
  lock.lock();
  changed_.wait(lock, [this] { return suspended_.empty(); });
}

// The library does not watch a suspended socket, so a follower that left would stay for ever.
void SuspendedConnections::CancelAbandonedStreams() {
  for (bool closed = false; !closed;) {
    std::unique_lock lock(mutex_);
    closed = changed_.wait_for(lock, std::chrono::seconds(1), [this] { return closed_; });
    std::vector<pollfd> sockets;
    std::vector<AnyStream> streams;
    for (const auto& [connection, suspended] : suspended_) {
      if (!suspended.stream) continue;
      sockets.push_back({.fd = suspended.socket, .events = POLLRDHUP});
      streams.push_back(suspended.stream);
    }
    poll(sockets.data(), sockets.size(), 0);
    lock.unlock();  // A cancelled stream may reply at once.
    for (size_t i = 0; i < streams.size(); ++i) {
      if (closed || sockets[i].revents != 0) streams[i]->Cancel();
    }
  }
}

}  // namespace scoresheet::http
