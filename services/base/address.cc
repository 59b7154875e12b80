#include "services/base/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdint>
#include <optional>
#include <system_error>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

std::optional<uint16_t> ParsePort(std::string_view text) {
  uint16_t port = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, port);
  if (error != std::errc() || stop != end) return std::nullopt;
  return port;
}

std::string WithoutBrackets(const std::string& host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

bool IsLoopback(const std::string& host) {
  if (const std::string bare = WithoutBrackets(host); bare != host) {
    in6_addr address{};
    return inet_pton(AF_INET6, bare.c_str(), &address) == 1 && IN6_IS_ADDR_LOOPBACK(&address);
  }
  in_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 &&
         ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

}  // namespace

std::string ListenAddress::ToString() const { return fmt::format("{}:{}", host, port); }

absl::StatusOr<ListenAddress> ParseListenAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  const std::optional<uint16_t> port =
      colon == std::string_view::npos ? std::nullopt : ParsePort(text.substr(colon + 1));
  if (!port) {
    return Invalid("cannot listen on {}: expected HOST:PORT, with a port from 0 to 65535",
                   Quote(text));
  }

  std::string host(text.substr(0, colon));
  if (host == "localhost") host = "127.0.0.1";
  return ListenAddress{.host = std::move(host), .port = *port};
}

bool IsLoopbackAddress(std::string_view text) {
  const absl::StatusOr<ListenAddress> address = ParseListenAddress(text);
  return address.ok() && IsLoopback(address->host);
}

absl::StatusOr<int> Listen(ListenAddress& address) {
  const auto failure = [&](std::string_view cause) {
    return absl::UnavailableError(
        fmt::format("cannot listen on {}: {}", address.ToString(), cause));
  };
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int unresolved = getaddrinfo(WithoutBrackets(address.host).c_str(),
                                     std::to_string(address.port).c_str(), &hints, &found);
  if (unresolved != 0) return failure(gai_strerror(unresolved));

  const int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const int on = 1;      // As gRPC does, so that a restart need not wait out old connections.
  sockaddr_in6 bound{};  // Large enough for either family, and both keep the port in one place.
  socklen_t size = sizeof bound;
  const bool listening =
      listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0 &&
      getsockname(listener, reinterpret_cast<sockaddr*>(&bound), &size) == 0;
  const std::error_code error(errno, std::generic_category());
  freeaddrinfo(found);
  if (!listening) {
    if (listener >= 0) close(listener);
    return failure(error.message());
  }
  address.port = ntohs(bound.sin6_port);
  return listener;
}

absl::Status CheckFree(ListenAddress address) {
  ASSIGN_OR_RETURN(const int listener, Listen(address));
  close(listener);
  return absl::OkStatus();
}

}  // namespace scoresheet
