#include "tools/cli/access_options.h"

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "engine/core/status.h"
#include "services/base/roles.h"
#include "tools/cli/failure.h"

namespace scoresheet::cli {
namespace {

// Not the option's default, which help would print.
std::string OrEnvironment(const std::string& given, const char* variable) {
  const char* const value = std::getenv(variable);
  return given.empty() && value != nullptr ? value : given;
}

}  // namespace

void AccessOptions::Declare(Arguments& arguments) {
  arguments.Path("--token-keys DIR", token_keys_, "Require tokens signed by a key in this folder");
  arguments.Texts("--token-issuer ISS", issuers_, "Refuse tokens with another `iss`");
  arguments.Texts("--token-audience AUD", audiences_,
                  "The `aud` to require, in place of scoresheet");
  arguments.Text("--token-role-claim NAME", role_claim_,
                 "Where an identity provider's tokens have the role, such as roles");
  arguments.Pairs("--rate ROLE=N", rates_, "Calls a second for each token of that role");
  arguments.Texts("--analyst-label NAME", analyst_labels_, "Shows analysts this private label too");
  arguments.Path("--tls-cert FILE", tls_cert_, "Serve over TLS, with this PEM certificate chain");
  arguments.Path("--tls-key FILE", tls_key_, "The certificate's private key");
  arguments.Switch("--plaintext", plaintext_,
                   "Take tokens or send webhooks beyond loopback without TLS");
  arguments.Exclude("--plaintext", "--tls-cert");
  arguments.Switch("--trust-everyone", trust_everyone_,
                   "Listen beyond loopback without keys: anyone may do anything");
  arguments.Exclude("--trust-everyone", "--token-keys");
}

absl::Status AccessOptions::ApplyTo(Service::Options& options) const {
  options.token_keys = token_keys_;
  options.security.trusts_everyone = trust_everyone_;
  options.security.plaintext = plaintext_;
  options.analyst_labels.insert(analyst_labels_.begin(), analyst_labels_.end());
  if (token_keys_.empty()) {
    if (!rates_.empty()) return CouldNotRun("--rate needs --token-keys");
    if (!issuers_.empty()) return CouldNotRun("--token-issuer needs --token-keys");
    if (!audiences_.empty()) return CouldNotRun("--token-audience needs --token-keys");
  }
  if (!role_claim_.empty() && issuers_.empty()) {
    return CouldNotRun("--token-role-claim needs --token-issuer");
  }
  options.token_policy.issuers = issuers_;
  if (!audiences_.empty()) options.token_policy.audiences = audiences_;
  if (!role_claim_.empty()) options.token_policy.role_claim = role_claim_;
  for (const auto& [name, number] : rates_) {
    const std::optional<Role> role = ParseRole(name);
    uint32_t rate = 0;
    if (!role || !absl::SimpleAtoi(number, &rate) || rate == 0) {
      return CouldNotRun(fmt::format("--rate: expected the like of player=20, found {}",
                                     Quote(fmt::format("{}={}", name, number))));
    }
    options.rates[*role] = rate;
  }

  if (tls_cert_.empty() != tls_key_.empty())
    return CouldNotRun("--tls-cert and --tls-key go together");
  if (tls_cert_.empty()) return absl::OkStatus();
  options.security.tls = std::make_shared<TlsCertificate>(tls_cert_, tls_key_);
  const absl::Status read = options.security.tls->Reload();
  return read.ok() ? read : CouldNotRun(MessageOf(read));
}

void CredentialOptions::Declare(Arguments& arguments) {
  arguments.Text("--token TOKEN", given_.token, "For a server with keys; or set SCORESHEET_TOKEN");
  arguments.Switch("--tls", given_.tls, "Speak TLS, and trust the system's roots");
  arguments.Path("--tls-ca FILE", given_.ca_file,
                 "Speak TLS, and trust these; or set SCORESHEET_TLS_CA");
  arguments.Switch("--plaintext", given_.plaintext,
                   "Send the token to another machine without TLS");
  for (const char* option : {"--token", "--tls", "--tls-ca", "--plaintext"})
    arguments.Exclude(option, "--data");
}

ClientOptions CredentialOptions::Get() const {
  ClientOptions options = given_;
  options.token = OrEnvironment(given_.token, "SCORESHEET_TOKEN");
  options.ca_file = OrEnvironment(given_.ca_file, "SCORESHEET_TLS_CA");
  return options;
}

}  // namespace scoresheet::cli
