// The options about tokens and TLS, at each end of a connection.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/cli/command_line.h"
#include "tools/cli/service.h"
#include "tools/client/client.h"

namespace scoresheet::cli {

// How `serve` authenticates its callers.
class AccessOptions {
 public:
  void Declare(Arguments& arguments);
  absl::Status ApplyTo(Service::Options& options) const;

 private:
  std::string token_keys_;
  std::vector<std::string> issuers_;
  std::vector<std::string> audiences_;
  std::string role_claim_;
  std::map<std::string, std::string> rates_;
  std::string tls_cert_;
  std::string tls_key_;
  std::vector<std::string> analyst_labels_;
  bool trust_everyone_ = false;
  bool plaintext_ = false;
};

// A command's credentials. It needs `--data` to be declared first.
class CredentialOptions {
 public:
  void Declare(Arguments& arguments);
  ClientOptions Get() const;

 private:
  ClientOptions given_;
};

}  // namespace scoresheet::cli
