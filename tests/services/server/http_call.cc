#include "tests/services/server/http_call.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace scoresheet::test {

HttpCall::HttpCall(const std::string& url, const Method& method, std::string_view token,
                   std::string body)
    : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  const bool streams = method.descriptor->server_streaming();
  if (streams) {
    const uint32_t size = htonl(body.size());
    body = '\0' + std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + body;
  }
  const std::string request = fmt::format(
      "POST {} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nAuthorization: Bearer {}\r\n"
      "Content-Type: application/{}\r\nContent-Length: {}\r\n\r\n{}",
      method.path, token, streams ? "connect+json" : "json", body.size(), body);
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1))),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      std::cmp_not_equal(send(socket_, request.data(), request.size(), MSG_NOSIGNAL),
                         request.size())) {
    throw std::runtime_error("cannot call " + url);
  }
}

HttpCall::~HttpCall() { close(socket_); }

std::string HttpCall::ReadSome() const {
  std::string bytes(16384, '\0');
  bytes.resize(std::max<ssize_t>(recv(socket_, bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

std::string HttpCall::ReadAll() const {
  std::string all;
  for (std::string part = ReadSome(); !part.empty(); part = ReadSome()) all += part;
  return all;
}

}  // namespace scoresheet::test
