#include "services/log/receipts.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

// Text, so that the openssl command can check it. A match's id holds no line feed.
std::string SignedText(const v1::SignedReceipt& receipt) {
  return fmt::format("scoresheet.receipt.v1\n{}\n{}\n{}\n", receipt.match(), receipt.events(),
                     absl::BytesToHexString(receipt.chain_hash()));
}

template <typename... Args>
v1::CheckReceiptResponse Verdict(v1::ReceiptVerdict verdict, fmt::format_string<Args...> format,
                                 Args&&... args) {
  v1::CheckReceiptResponse response;
  response.set_verdict(verdict);
  response.set_reason(fmt::format(format, std::forward<Args>(args)...));
  return response;
}

absl::StatusOr<v1::CheckReceiptResponse> CompareWithTombstone(const Store& store,
                                                              const v1::SignedReceipt& receipt) {
  const std::string id = Quote(receipt.match());
  ASSIGN_OR_RETURN(const v1::Tombstone tombstone, ReadTombstone(store, receipt.match()));
  if (tombstone.events() < receipt.events()) {
    return Verdict(v1::RECEIPT_VERDICT_MISSING,
                   "match {} was signed for up to event {}, but its tombstone stops at event {}",
                   id, receipt.events(), tombstone.events());
  }
  if (tombstone.events() > receipt.events()) {
    return Verdict(v1::RECEIPT_VERDICT_PRUNED,
                   "match {} was pruned after event {}, so event {} can no longer be compared", id,
                   tombstone.events(), receipt.events());
  }
  if (tombstone.chain_hash() != receipt.chain_hash()) {
    return Verdict(v1::RECEIPT_VERDICT_REWRITTEN,
                   "match {} was pruned with another history than the one that was signed", id);
  }
  return Verdict(v1::RECEIPT_VERDICT_PRUNED,
                 "match {} was pruned, and its tombstone has the history that was signed", id);
}

absl::StatusOr<v1::CheckReceiptResponse> CompareWithLog(const MatchRepository& repository,
                                                        const v1::SignedReceipt& receipt) {
  const std::string id = Quote(receipt.match());
  const absl::StatusOr<MatchRecord> match = repository.Find(receipt.match());
  if (IsPruned(match.status())) return CompareWithTombstone(repository.store(), receipt);
  if (absl::IsNotFound(match.status())) {
    return Verdict(v1::RECEIPT_VERDICT_MISSING, "match {} was signed for, but is gone", id);
  }
  RETURN_IF_ERROR(match.status());
  if (match->events < receipt.events()) {
    return Verdict(v1::RECEIPT_VERDICT_MISSING,
                   "match {} was signed for up to event {}, but now stops at event {}", id,
                   receipt.events(), match->events);
  }
  ASSIGN_OR_RETURN(const Bytes32 chain, RecomputeChain(repository, *match, receipt.events()));
  if (AsBytes(ReceiptHash(chain)) != receipt.chain_hash()) {
    return Verdict(v1::RECEIPT_VERDICT_REWRITTEN,
                   "the history of match {} up to event {} is not the one that was signed", id,
                   receipt.events());
  }
  return Verdict(v1::RECEIPT_VERDICT_HOLDS,
                 "the history of match {} up to event {} is the one that was signed", id,
                 receipt.events());
}

}  // namespace

absl::StatusOr<Bytes32> RecomputeChain(const MatchRepository& repository, const MatchRecord& match,
                                       uint32_t events) {
  Bytes32 chain = match.ComputeChainStart();
  EventReader reader(repository.store(), match, 0);
  for (uint32_t i = 0; i < events; ++i) {
    ASSIGN_OR_RETURN(const Event* event, reader.Next(events));
    chain = ExtendChain(chain, *event);
  }
  return chain;
}

v1::SignedReceipt MakeReceipt(const KeyPair& key, const std::string& match, uint32_t events,
                              const Bytes32& chain) {
  v1::SignedReceipt receipt;
  receipt.set_match(match);
  receipt.set_events(events);
  receipt.set_chain_hash(std::string(AsBytes(ReceiptHash(chain))));
  receipt.set_public_key(std::string(AsBytes(key.public_key())));
  receipt.set_signature(key.Sign(SignedText(receipt)));
  return receipt;
}

bool IsWellSigned(const v1::SignedReceipt& receipt) {
  const std::optional<PublicKey> key = ToBytes32(receipt.public_key());
  return key && IsSignature(receipt.signature(), SignedText(receipt), *key);
}

absl::StatusOr<v1::SignReceiptResponse> ReceiptService::SignReceipt(
    const v1::SignReceiptRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(request.match()));
  const uint32_t events = request.has_events() ? request.events() : match.events;
  if (events > match.events) {
    return Refuse(v1::REASON_PAST_THE_END, "match {} has {} events, not {}", Quote(match.id),
                  match.events, events);
  }
  ASSIGN_OR_RETURN(const Bytes32 chain, repository_.ChainAfter(match, events));
  ASSIGN_OR_RETURN(const KeyPair key, signer_.Current());
  v1::SignReceiptResponse response;
  *response.mutable_receipt() = MakeReceipt(key, match.id, events, chain);
  return response;
}

absl::StatusOr<v1::CheckReceiptResponse> ReceiptService::CheckReceipt(
    const v1::CheckReceiptRequest& request) {
  const v1::SignedReceipt& receipt = request.receipt();
  if (receipt.signature().empty()) return Invalid("receipt.signature: it is required");
  if (!IsWellSigned(receipt)) {
    return Verdict(v1::RECEIPT_VERDICT_BAD_SIGNATURE,
                   "the signature does not fit: the receipt was altered or made up");
  }
  // The log is not consulted for a stranger's key, or anyone could sign guesses and have them
  // tested.
  const PublicKey key = *ToBytes32(receipt.public_key());
  ASSIGN_OR_RETURN(const std::vector<PublishedKey> published, signer_.Published());
  if (std::ranges::find(published, key, &PublishedKey::key) == published.end()) {
    return Verdict(v1::RECEIPT_VERDICT_UNKNOWN_KEY,
                   "it is signed with key {}, which is not among this store's", KeyName(key));
  }
  return CompareWithLog(repository_, receipt);
}

absl::StatusOr<v1::GetTombstoneResponse> ReceiptService::GetTombstone(
    const v1::GetTombstoneRequest& request) {
  absl::Status found = repository_.Find(request.match()).status();
  if (found.ok()) {
    return Refuse(v1::REASON_UNKNOWN_NAME, "match {} has no tombstone: it was not pruned",
                  Quote(request.match()));
  }
  if (!IsPruned(found)) return found;
  v1::GetTombstoneResponse response;
  ASSIGN_OR_RETURN(*response.mutable_tombstone(),
                   ReadTombstone(repository_.store(), request.match()));
  return response;
}

absl::StatusOr<v1::ListSigningKeysResponse> ReceiptService::ListSigningKeys(
    const v1::ListSigningKeysRequest& /*request*/) {
  ASSIGN_OR_RETURN(const std::vector<PublishedKey> keys, signer_.Published());
  v1::ListSigningKeysResponse response;
  for (const PublishedKey& published : keys) {
    v1::SigningKey& shown = *response.add_keys();
    shown.set_public_key(std::string(AsBytes(published.key)));
    shown.set_pem(PublicPem(published.key));
    *shown.mutable_first_used_at() =
        google::protobuf::util::TimeUtil::MillisecondsToTimestamp(published.first_used_ms);
  }
  return response;
}

}  // namespace scoresheet
