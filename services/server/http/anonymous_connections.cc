#include "services/server/http/anonymous_connections.h"

#include <microhttpd.h>
#include <sys/socket.h>

namespace scoresheet::http {

AnonymousConnections::AnonymousConnections(size_t capacity)
    : capacity_(capacity),
      sweeper_("close overdue connections", {.pause = std::chrono::seconds(1), .run_first = false},
               [this](const std::stop_token&) {
                 CloseOverdue();
                 return absl::OkStatus();
               }) {}

void AnonymousConnections::Add(MHD_Connection* connection, std::chrono::seconds patience) {
  Remove(connection);
  const Entry entry{
      connection,
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
      std::chrono::steady_clock::now() + patience};
  const MutexLock lock(mutex_);
  places_[connection] = oldest_first_.insert(oldest_first_.end(), entry);
  if (oldest_first_.size() > capacity_) Close(oldest_first_.begin());
}

void AnonymousConnections::Remove(MHD_Connection* connection) {
  const MutexLock lock(mutex_);
  if (const auto place = places_.extract(connection)) oldest_first_.erase(place.mapped());
}

void AnonymousConnections::Close(Entries::iterator entry) {
  shutdown(entry->socket, SHUT_RDWR);  // The library then finds it closed, and frees it.
  places_.erase(entry->connection);
  oldest_first_.erase(entry);
}

void AnonymousConnections::CloseOverdue() {
  const auto now = std::chrono::steady_clock::now();
  const MutexLock lock(mutex_);
  for (auto next = oldest_first_.begin(); next != oldest_first_.end();) {
    const auto entry = next++;
    if (entry->deadline <= now) Close(entry);
  }
}

}  // namespace scoresheet::http
