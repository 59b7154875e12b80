#include "services/signing/signer.h"

#include <algorithm>
#include <tuple>

#include "engine/core/bytes.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// docs/internals/tables.md describes the rows.
constexpr std::string_view kKeyPrefix = "signing-key/";
constexpr std::string_view kKeyPrefixEnd = "signing-key0";  // '0' follows '/'.

std::string RowKeyFor(const PublicKey& key) { return std::string(kKeyPrefix).append(AsBytes(key)); }

absl::Status Publish(Store& store, const PublishedKey& published) {
  const std::string name = RowKeyFor(published.key);
  const absl::Status status = store.CommitAndWait(
      {.conditions = {{Table::kSecrets, name, std::nullopt}},
       .writes = {{Table::kSecrets, name, Encode(published.key, published.first_used_ms)}}});
  return IsConflict(status) ? absl::OkStatus() : status;  // It is listed already.
}

absl::StatusOr<KeyPair> ParseKeyFile(const KeyFile& file, std::string_view pem) {
  absl::StatusOr<KeyPair> key = KeyPair::FromPem(pem);
  if (key.ok()) return key;
  return absl::FailedPreconditionError(
      fmt::format("cannot use the signing key {}: {}", file.path, MessageOf(key.status())));
}

}  // namespace

absl::StatusOr<bool> IsPublished(const Store& store, const PublicKey& key) {
  ASSIGN_OR_RETURN(const auto row, store.Get(Table::kSecrets, RowKeyFor(key)));
  return row.has_value();
}

absl::Status Signer::Prepare() {
  const MutexLock lock(mutex_);
  if (file_.own && !file_.Exists()) return Replace(KeyPair::Generate());
  file_.WarnIfExposed();
  if (file_.own) return absl::OkStatus();  // Most commands sign nothing, so it is read when needed.
  ASSIGN_OR_RETURN(const std::string pem, file_.Read());
  return ParseKeyFile(file_, pem).status();
}

absl::StatusOr<KeyPair> Signer::Current() {
  const MutexLock lock(mutex_);
  ASSIGN_OR_RETURN(std::string pem,
                   file_.path.empty() ? absl::StatusOr<std::string>(pem_) : file_.Read());
  if (key_ && pem == pem_) return *key_;
  ASSIGN_OR_RETURN(const KeyPair key, ParseKeyFile(file_, pem));
  RETURN_IF_ERROR(Publish(store_, {key.public_key(), now_ms_()}));
  pem_ = std::move(pem);
  key_ = key;
  return key;
}

absl::StatusOr<PublicKey> Signer::Rotate() {
  if (!file_.own) {
    return Invalid(
        "this server was given its key with --signing-key: replace that file, and each server that "
        "reads it signs with the new key from then on");
  }
  {
    const MutexLock lock(mutex_);
    RETURN_IF_ERROR(Replace(KeyPair::Generate()));
  }
  ASSIGN_OR_RETURN(const KeyPair key, Current());
  return key.public_key();
}

absl::StatusOr<std::vector<PublishedKey>> Signer::Published() {
  ASSIGN_OR_RETURN(const KeyPair current, Current());
  std::vector<PublishedKey> keys;
  RETURN_IF_ERROR(
      store_.ForEachRow(Table::kSecrets, kKeyPrefix, kKeyPrefixEnd, [&](const Row& row) {
        PublishedKey& published = keys.emplace_back();
        if (Decode(*row.value, published.key, published.first_used_ms)) return absl::OkStatus();
        return Damaged("the list of signing keys does not decode");
      }));
  std::ranges::sort(keys, std::greater(), [&](const PublishedKey& published) {
    return std::tuple(published.key == current.public_key(), published.first_used_ms);
  });
  return keys;
}

absl::Status Signer::Replace(const KeyPair& key) {
  std::string pem = key.ToPem();
  if (!file_.path.empty()) RETURN_IF_ERROR(file_.Write(pem));
  pem_ = std::move(pem);
  key_.reset();
  return absl::OkStatus();
}

}  // namespace scoresheet
