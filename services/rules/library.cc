#include "services/rules/library.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/matches/index/search.h"
#include "services/matches/present.h"
#include "services/rules/named_profile.h"

namespace scoresheet {
namespace {

// A profile without its content.
struct ProfileEntry {
  uint64_t serial = 0;  // Names the row with the content, which never changes.
  std::string name;
  std::string game;
  bool starred = false;
  int64_t saved_at_ms = 0;

  static void Fields(auto& self, auto& visit) {
    visit(self.serial, self.name, self.game, self.starred, self.saved_at_ms);
  }

  v1::SavedProfile ToProto() const {
    v1::SavedProfile saved;
    saved.set_name(name);
    saved.set_game(game);
    saved.set_starred(starred);
    *saved.mutable_saved_at() = ToTimestamp(saved_at_ms);
    return saved;
  }
};

// An owner in keys is a name after one of these bytes, which no UTF-8 text holds. In format 1 it is
// the bare name, for a player and a member of staff alike.
constexpr char kPlayerPrefix = '\xfe';
constexpr char kStaffOwnerPrefix = '\xff';

std::string OwnerKey(const std::string& name, bool staff) {
  return (staff ? kStaffOwnerPrefix : kPlayerPrefix) + name;
}

// One owner's library as it was read, and the changes to it since. All its entries are in one row,
// so one precondition keeps concurrent writers from exceeding the limit or evicting a starred
// profile.
class OwnerProfiles {
 public:
  using Entries = std::vector<ProfileEntry>;

  static absl::StatusOr<OwnerProfiles> Read(const Store& store, const std::string& owner) {
    OwnerProfiles profiles;
    profiles.owner_ = owner;
    ASSIGN_OR_RETURN(profiles.as_read_, store.Get(Table::kLibrary, Encode(profiles.owner_)));
    if (profiles.as_read_ &&
        !Decode(*profiles.as_read_, profiles.last_serial_, profiles.entries_)) {
      return Damaged("the library of {} does not decode", profiles.QuotedOwner());
    }
    return profiles;
  }

  bool stored() const { return as_read_.has_value(); }
  const Entries& entries() const { return entries_; }  // Oldest first.
  std::string ContentKey(const ProfileEntry& entry) const { return Encode(owner_, entry.serial); }

  absl::StatusOr<Entries::iterator> Find(const Caller& caller, std::string_view name) {
    const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const ProfileEntry& other) { return other.name == name; });
    if (entry == entries_.end()) {
      return Refuse(v1::REASON_UNKNOWN_NAME, "the library of {} has no profile {}", QuotedOwner(),
                    Quote(name));
    }
    if (caller.Covers(entry->game)) return entry;
    return Refuse(v1::REASON_NOT_ALLOWED, "the token is not for the game of profile {}",
                  Quote(name));
  }

  const ProfileEntry& Add(const NamedProfile& named, bool starred, int64_t now_ms) {
    entries_.push_back({++last_serial_, named.name, named.game, starred, now_ms});
    writes_.push_back({Table::kLibrary, ContentKey(entries_.back()), Encode(named)});
    return entries_.back();
  }

  void Remove(Entries::const_iterator entry) {
    writes_.push_back({Table::kLibrary, ContentKey(*entry), std::nullopt});
    entries_.erase(entry);
  }

  // Returns the name of the evicted profile, if any.
  absl::StatusOr<std::string> MakeRoom(const Caller& caller, bool evict) {
    if (entries_.size() < limits::kProfilesPerOwner) return "";
    if (!evict) {
      return Refuse(v1::REASON_LIMIT_EXCEEDED, "a library holds at most {} profiles; delete one",
                    limits::kProfilesPerOwner);
    }
    const auto oldest = std::find_if(
        entries_.begin(), entries_.end(),
        [&](const ProfileEntry& entry) { return !entry.starred && caller.Covers(entry.game); });
    if (oldest == entries_.end()) {
      return Refuse(v1::REASON_LIMIT_EXCEEDED,
                    "a library holds at most {} profiles, and all of these are starred{}; "
                    "unstar or delete one",
                    limits::kProfilesPerOwner,
                    caller.confined_to_games() ? " or of other games" : "");
    }
    std::string name = oldest->name;
    Remove(oldest);
    return name;
  }

  // Moves it to an owner who has no library.
  absl::StatusOr<Transaction> ToMove(const Store& store, const std::string& owner) && {
    OwnerProfiles moved = *this;
    moved.owner_ = owner;
    moved.as_read_.reset();
    for (const ProfileEntry& entry : entries_) {
      ASSIGN_OR_RETURN(auto content, store.Get(Table::kLibrary, ContentKey(entry)));
      moved.writes_.push_back({Table::kLibrary, moved.ContentKey(entry), std::move(content)});
    }
    Transaction both = std::move(moved).ToTransaction();
    Transaction deletion = std::move(*this).ToDeletion();
    both.conditions.push_back(deletion.conditions.front());
    both.writes.insert(both.writes.end(), deletion.writes.begin(), deletion.writes.end());
    return both;
  }

  Transaction ToDeletion() && {
    while (!entries_.empty()) Remove(entries_.begin());
    Transaction transaction = std::move(*this).ToTransaction();
    transaction.writes.back().value.reset();
    return transaction;
  }

  Transaction ToTransaction() && {
    writes_.push_back({Table::kLibrary, Encode(owner_), Encode(last_serial_, entries_)});
    return {.conditions = {{Table::kLibrary, Encode(owner_), std::move(as_read_)}},
            .writes = std::move(writes_)};
  }

 private:
  std::string QuotedOwner() const { return Quote(IsUtf8(owner_) ? owner_ : owner_.substr(1)); }

  std::string owner_;
  std::optional<std::string> as_read_;
  uint64_t last_serial_ = 0;
  Entries entries_;
  std::vector<Row> writes_;
};

absl::StatusOr<bool> HoldsASeat(const MatchRepository& repository, const std::string& name) {
  v1::MatchFilter filter;
  filter.set_player(name);
  for (std::string cursor;;) {
    ASSIGN_OR_RETURN(const auto batch, FindMatches(repository.store(), filter, cursor, 512));
    if (batch.empty()) return false;
    cursor = batch.back().cursor;
    for (const StoredMatch& stored : batch) {
      const absl::StatusOr<MatchRecord> match = MatchRecord::Parse(stored);
      if (match.ok() && repository.Passes(*match, filter).value_or(false)) return true;
    }
  }
}

// Format 1 does not say whose a library is. It is taken for a player's if the name holds a seat,
// and otherwise for a member of staff's, and moves when that owner opens it. Until then, a caller
// who may name other owners finds it as either's.
template <typename Request>
absl::StatusOr<OwnerProfiles> ReadProfiles(const MatchRepository& repository, const Caller& caller,
                                           const Request& request) {
  RETURN_IF_ERROR(CheckName("owner", request.owner()));
  Store& store = repository.store();
  const std::string name = request.owner().empty() ? "local" : request.owner();
  const std::string owner = OwnerKey(name, request.staff());
  return RetryOnConflict([&]() -> absl::StatusOr<OwnerProfiles> {
    ASSIGN_OR_RETURN(OwnerProfiles old, OwnerProfiles::Read(store, name));
    ASSIGN_OR_RETURN(OwnerProfiles profiles, OwnerProfiles::Read(store, owner));
    if (profiles.stored() || !old.stored()) return profiles;
    if (caller.subject != name || (caller.role == Role::kPlayer) == request.staff()) return old;
    ASSIGN_OR_RETURN(const bool is_players, HoldsASeat(repository, name));
    if (is_players == request.staff()) return profiles;
    ASSIGN_OR_RETURN(Transaction move, std::move(old).ToMove(store, owner));
    RETURN_IF_ERROR(store.CommitAndWait(std::move(move)));
    return OwnerProfiles::Read(store, owner);
  });
}

template <typename Request>
absl::Status UpdateProfiles(const MatchRepository& repository, const Caller& caller,
                            const Request& request,
                            const std::function<absl::Status(OwnerProfiles&)>& change) {
  return RetryOnConflict([&]() -> absl::Status {
    ASSIGN_OR_RETURN(OwnerProfiles profiles, ReadProfiles(repository, caller, request));
    RETURN_IF_ERROR(change(profiles));
    return repository.store().CommitAndWait(std::move(profiles).ToTransaction());
  });
}

}  // namespace

absl::StatusOr<v1::SaveProfileResponse> Library::SaveProfile(
    const Caller& caller, const v1::SaveProfileRequest& request) {
  if (request.name().empty()) return Invalid("name: a saved profile needs one");
  ASSIGN_OR_RETURN(const NamedProfile named,
                   NamedProfile::Make(repository_.registry(), request.game(), request.name(),
                                      request.profile()));
  v1::SaveProfileResponse response;
  const auto save = [&](OwnerProfiles& profiles) -> absl::Status {
    bool starred = request.starred();
    if (const auto replaced = profiles.Find(caller, named.name); replaced.ok()) {
      starred = starred || (*replaced)->starred;
      profiles.Remove(*replaced);
    } else if (!absl::IsNotFound(replaced.status())) {
      return replaced.status();
    }
    ASSIGN_OR_RETURN(*response.mutable_evicted(), profiles.MakeRoom(caller, request.evict()));
    *response.mutable_profile() = profiles.Add(named, starred, now_ms_()).ToProto();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(UpdateProfiles(repository_, caller, request, save));
  return response;
}

absl::StatusOr<v1::ListProfilesResponse> Library::ListProfiles(
    const Caller& caller, const v1::ListProfilesRequest& request) {
  ASSIGN_OR_RETURN(const OwnerProfiles profiles, ReadProfiles(repository_, caller, request));
  v1::ListProfilesResponse response;
  for (const ProfileEntry& entry : profiles.entries()) *response.add_profiles() = entry.ToProto();
  return response;
}

absl::StatusOr<v1::GetProfileResponse> Library::GetProfile(const Caller& caller,
                                                           const v1::GetProfileRequest& request) {
  for (uint64_t missed_serial = 0;;) {
    ASSIGN_OR_RETURN(OwnerProfiles profiles, ReadProfiles(repository_, caller, request));
    ASSIGN_OR_RETURN(const auto entry, profiles.Find(caller, request.name()));
    ASSIGN_OR_RETURN(const auto content,
                     repository_.store().Get(Table::kLibrary, profiles.ContentKey(*entry)));
    // It may have been replaced between the two reads.
    if (!content && std::exchange(missed_serial, entry->serial) != entry->serial) continue;

    NamedProfile named;
    if (!content || !Decode(*content, named)) {
      return Damaged("the profile {} is missing or does not decode", Quote(request.name()));
    }
    v1::GetProfileResponse response;
    v1::SavedProfile& saved = *response.mutable_profile();
    saved = entry->ToProto();
    ASSIGN_OR_RETURN(*saved.mutable_profile(),
                     named.Unpack(repository_.registry(), request.form()));
    return response;
  }
}

absl::StatusOr<v1::StarProfileResponse> Library::StarProfile(
    const Caller& caller, const v1::StarProfileRequest& request) {
  const auto star = [&](OwnerProfiles& profiles) -> absl::Status {
    ASSIGN_OR_RETURN(const auto entry, profiles.Find(caller, request.name()));
    entry->starred = request.starred();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(UpdateProfiles(repository_, caller, request, star));
  return v1::StarProfileResponse();
}

absl::StatusOr<v1::DeleteProfileResponse> Library::DeleteProfile(
    const Caller& caller, const v1::DeleteProfileRequest& request) {
  const auto remove = [&](OwnerProfiles& profiles) -> absl::Status {
    ASSIGN_OR_RETURN(const auto entry, profiles.Find(caller, request.name()));
    profiles.Remove(entry);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(UpdateProfiles(repository_, caller, request, remove));
  return v1::DeleteProfileResponse();
}

absl::StatusOr<uint64_t> Library::Erase(const Erasure& erasure) {
  std::vector<std::string> owners = {OwnerKey(erasure.player, /*staff=*/false)};
  if (erasure.staff) owners.push_back(OwnerKey(erasure.player, /*staff=*/true));
  if (erasure.staff || !erasure.matches.empty()) owners.push_back(erasure.player);  // Format 1.
  uint64_t libraries = 0;
  for (const std::string& owner : owners) {
    RETURN_IF_ERROR(RetryOnConflict([&]() -> absl::Status {
      ASSIGN_OR_RETURN(OwnerProfiles profiles, OwnerProfiles::Read(repository_.store(), owner));
      if (!profiles.stored()) return absl::OkStatus();
      if (!erasure.dry_run)
        RETURN_IF_ERROR(repository_.store().CommitAndWait(std::move(profiles).ToDeletion()));
      ++libraries;
      return absl::OkStatus();
    }));
  }
  return libraries;
}

}  // namespace scoresheet
