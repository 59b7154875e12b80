#include "services/matches/tombstones.h"

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/matches/present.h"
#include "services/signing/signer.h"

namespace scoresheet {
namespace {

// Text, so that the openssl command can check it.
std::string SignedText(const v1::Tombstone& tombstone) {
  return fmt::format(
      "scoresheet.tombstone.v1\n{}\n{}\n{}\n{}\n{}\n", tombstone.match(), tombstone.events(),
      absl::BytesToHexString(tombstone.chain_hash()), tombstone.voided() ? "voided" : "stood",
      google::protobuf::util::TimeUtil::TimestampToMilliseconds(tombstone.pruned_at()));
}

}  // namespace

Row MakeTombstone(const KeyPair& key, const MatchRecord& match, const Bytes32& chain,
                  int64_t now_ms) {
  v1::Tombstone tombstone;
  tombstone.set_match(match.id);
  tombstone.set_events(match.events);
  tombstone.set_chain_hash(std::string(AsBytes(ReceiptHash(chain))));
  tombstone.set_voided(match.summary.voided());
  *tombstone.mutable_pruned_at() = ToTimestamp(now_ms);
  tombstone.set_public_key(std::string(AsBytes(key.public_key())));
  tombstone.set_signature(key.Sign(SignedText(tombstone)));
  return {Table::kTombstones, match.id, tombstone.SerializeAsString()};
}

absl::StatusOr<v1::Tombstone> ReadTombstone(const Store& store, std::string_view match) {
  ASSIGN_OR_RETURN(const auto row, store.Get(Table::kTombstones, match));
  v1::Tombstone tombstone;
  if (!row || !tombstone.ParseFromString(*row) || tombstone.match() != match) {
    return Damaged("match {} is gone, and its tombstone is missing or does not decode",
                   Quote(match));
  }
  if (const std::optional<PublicKey> key = ToBytes32(tombstone.public_key())) {
    ASSIGN_OR_RETURN(const bool ours, IsPublished(store, *key));
    if (ours && IsSignature(tombstone.signature(), SignedText(tombstone), *key)) return tombstone;
  }
  return Damaged("the tombstone of match {} is not signed by a key of this store's", Quote(match));
}

}  // namespace scoresheet
