#pragma once

#include <string>
#include <string_view>

#include "services/base/method.h"

namespace scoresheet::test {

// One Connect call in JSON to a server on loopback, on a connection of its own. It hangs up when
// it is destroyed, answered or not.
class HttpCall {
 public:
  HttpCall(const std::string& url, const Method& method, std::string_view token, std::string body);
  HttpCall(const HttpCall&) = delete;
  HttpCall& operator=(const HttpCall&) = delete;
  ~HttpCall();

  // Waits for more of the response, headers included. Empty at its end.
  std::string ReadSome() const;
  std::string ReadAll() const;

 private:
  const int socket_;
};

}  // namespace scoresheet::test
