#include "services/access/key_ring.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <functional>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

bool IsKeySet(std::string_view name) {
  return name.ends_with(".jwks") || name.ends_with("jwks.json");
}

// Hidden files are an editor's, or the internals of a mounted Kubernetes secret.
std::vector<std::string> KeyPaths(const std::string& folder, std::error_code& error) {
  std::vector<std::string> paths;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const std::string name = file->path().filename();
    const bool holds_keys = name.ends_with(".pem") || name.ends_with(".secret") || IsKeySet(name);
    if (holds_keys && !name.starts_with('.')) paths.push_back(file->path());
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

absl::StatusOr<std::vector<TokenKey>> ReadTrustedKeys(const std::string& path,
                                                      const TokenPolicy& policy) {
  if (IsKeySet(path)) {
    if (!policy.issuers.empty()) return TokenKey::ReadSet(path);
    return Invalid(
        "{} needs --token-issuer: a provider may sign for all its customers with one key",
        Quote(path));
  }
  ASSIGN_OR_RETURN(TokenKey key, TokenKey::Read(path));
  if (key.signs && !key.is_secret()) {
    return Invalid("{} is a private key; give the server its public half (`openssl pkey -pubout`)",
                   Quote(path));
  }
  return std::vector{std::move(key)};
}

}  // namespace

absl::Status KeyRing::Reload() {
  std::error_code error;
  const std::vector<std::string> paths = KeyPaths(folder_, error);
  // Running out of file descriptors is transient, and must not withdraw the keys.
  const auto out_of_descriptors = [](int code) { return code == EMFILE || code == ENFILE; };
  absl::Status status;
  if (error) status = Invalid("cannot read the folder {}: {}", Quote(folder_), error.message());
  if (out_of_descriptors(error.value())) return status;
  if (paths.empty())
    status.Update(Invalid("{} holds no .pem or .secret file, and no .jwks", Quote(folder_)));

  const Keys before = keys();
  Keys after;
  for (const std::string& path : paths) {
    errno = 0;
    const absl::StatusOr<std::vector<TokenKey>> read = ReadTrustedKeys(path, policy_);
    status.Update(read.status());
    if (!read.ok() && out_of_descriptors(errno)) return status;
    if (!read.ok()) continue;
    for (const TokenKey& key : *read) {
      const auto kept = std::ranges::find_if(before, [&](const auto& old) { return *old == key; });
      after.push_back(kept != before.end() ? *kept : std::make_shared<TokenKey>(key));
    }
  }
  if (after != before) spdlog::info("token keys in force: {}", after.size());
  const MutexLock lock(mutex_);
  keys_ = std::move(after);
  return status;
}

KeyRing::Keys KeyRing::keys() const {
  const MutexLock lock(mutex_);
  return keys_;
}

}  // namespace scoresheet
