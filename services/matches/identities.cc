#include "services/matches/identities.h"

#include <algorithm>
#include <map>

#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/secrets.h"
#include "services/matches/search_key.h"

namespace scoresheet {
namespace {

using storage::v1::Identity;

constexpr size_t kIdentitySaltBytes = 16;

std::string IdentityRecord(const Identity& identity) {
  return identity.has_label() ? Encode(true, identity.label(), identity.value())
                              : Encode(false, identity.seat(), identity.value());
}

std::string IdentityHash(const Identity& identity) {
  if (IsErased(identity)) return identity.erased_hash();
  return std::string(
      AsBytes(Sha256({"scoresheet.identity.v1", identity.salt(), IdentityRecord(identity)})));
}

bool SameKey(const Identity& a, const Identity& b) {
  return a.key_case() == b.key_case() && a.seat() == b.seat() && a.label() == b.label();
}

}  // namespace

absl::StatusOr<Identities> ReadIdentities(const v1::MatchSpec& spec) {
  Identities identities;
  for (int seat = 0; seat < spec.players_size(); ++seat) {
    const std::string& player = spec.players(seat);
    RETURN_IF_ERROR(CheckLimit("a player's id", player.size(), limits::kNameBytes, "bytes"));
    if (player.empty()) continue;
    Identity& identity = *identities.add_entries();
    identity.set_seat(seat);
    identity.set_value(player);
  }

  RETURN_IF_ERROR(CheckLimit("a match", spec.labels().size(), limits::kLabels, "labels"));
  RETURN_IF_ERROR(
      CheckLimit("a match", spec.public_labels().size(), limits::kLabels, "public labels"));
  std::map<std::string_view, const std::string*> labels;
  for (const auto& [name, value] : spec.labels()) labels.emplace(name, &value);
  size_t label_bytes = 0;
  for (const auto& [name, value] : labels) {
    if (name.empty()) return Invalid("labels: a label needs a name");
    RETURN_IF_ERROR(CheckLimit("a label's name", name.size(), limits::kNameBytes, "bytes"));
    label_bytes += name.size() + value->size();
    Identity& identity = *identities.add_entries();
    identity.set_label(std::string(name));
    identity.set_value(*value);
    identity.set_is_public(std::ranges::count(spec.public_labels(), name) > 0);
  }
  RETURN_IF_ERROR(
      CheckLimit("a match", label_bytes, limits::kLabelBytesPerMatch, "bytes of labels"));

  const std::string salts = SecureRandomBytes(kIdentitySaltBytes * identities.entries_size());
  for (int i = 0; i < identities.entries_size(); ++i) {
    identities.mutable_entries(i)->set_salt(
        salts.substr(i * kIdentitySaltBytes, kIdentitySaltBytes));
  }
  return identities;
}

std::string HashIdentities(const Identities& identities) {
  if (identities.entries().empty()) return "";
  ByteWriter hashes;
  for (const Identity& identity : identities.entries()) hashes.Raw(IdentityHash(identity));
  return std::string(AsBytes(Sha256({hashes.bytes()})));
}

void EraseIdentity(Identity& identity, bool with_name) {
  identity.set_erased_hash(IdentityHash(identity));
  identity.clear_value();
  identity.clear_salt();
  identity.clear_is_public();
  if (with_name) identity.clear_key();
}

bool SameIdentities(const Identities& offered, const Identities& stored) {
  int strangers = offered.entries_size();
  for (const Identity& kept : stored.entries()) {
    const auto same = std::ranges::find_if(
        offered.entries(), [&](const Identity& identity) { return SameKey(identity, kept); });
    const bool found = same != offered.entries().end();
    if (!IsErased(kept) && (!found || same->value() != kept.value())) return false;
    if (kept.is_public() && !same->is_public()) return false;
    if (found || kept.key_case() == Identity::KEY_NOT_SET) --strangers;
  }
  return strangers <= 0;
}

bool PassFilter(const Identities& identities, const v1::MatchFilter& filter) {
  bool player_found = filter.player().empty();
  size_t labels_found = 0;
  for (const Identity& identity : identities.entries()) {
    if (IsErased(identity)) continue;
    if (identity.has_seat()) {
      player_found |= SearchKey(identity.value()) == SearchKey(filter.player());
    } else if (const auto wanted = filter.labels().find(identity.label());
               wanted != filter.labels().end() &&
               SearchKey(wanted->second) == SearchKey(identity.value())) {
      ++labels_found;
    }
  }
  return player_found && labels_found == filter.labels().size();
}

void ShowIdentities(const Identities& identities, bool private_labels, v1::Match& match) {
  for (const Identity& identity : identities.entries()) {
    if (IsErased(identity)) continue;
    if (identity.has_label()) {
      if (identity.is_public()) match.add_public_labels(identity.label());
      if (!identity.is_public() && !private_labels) continue;
      (*match.mutable_labels())[identity.label()] = identity.value();
    } else if (identity.seat() < match.seats()) {
      while (match.players_size() < static_cast<int>(match.seats())) match.add_players();
      match.set_players(static_cast<int>(identity.seat()), identity.value());
    }
  }
}

}  // namespace scoresheet
