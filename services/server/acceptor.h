#pragma once

#include <sys/socket.h>

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>

namespace scoresheet {

// How many of the process's file descriptors connections may take. The rest are for the store.
int DescriptorsForConnections();

// Accepts a listener's connections, on a thread of its own, until it is destroyed. Left to
// themselves, the transports would take the last descriptor, and gRPC would then never accept
// again.
class Acceptor {
 public:
  // Owns the socket. False if it had no room for it.
  using Take = std::function<bool(int socket, const sockaddr* peer, socklen_t peer_size)>;

  // Owns `listener`. TCP probes a peer that has been silent for `keepalive`.
  Acceptor(int listener, std::chrono::seconds keepalive, Take take);
  ~Acceptor();

 private:
  void Run(const std::stop_token& stop) const;

  const int listener_;
  const std::chrono::seconds keepalive_;
  const Take take_;
  std::jthread thread_;
};

}  // namespace scoresheet
