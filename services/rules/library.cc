#include "services/rules/library.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/matches/index/search.h"
#include "services/rules/named_profile.h"

namespace scoresheet {
namespace {

// A profile without its content.
struct Card {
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
    *saved.mutable_saved_at() =
        google::protobuf::util::TimeUtil::MillisecondsToTimestamp(saved_at_ms);
    return saved;
  }
};

// An owner in keys is a name after one of these bytes, which no UTF-8 text holds. In format 1 it is
// the bare name, for a player and a member of staff alike.
constexpr char kPlayerMark = '\xfe';
constexpr char kStaffOwnerMark = '\xff';

std::string OwnerKey(const std::string& name, bool staff) {
  return (staff ? kStaffOwnerMark : kPlayerMark) + name;
}

// One owner's library as it was read, and the changes to it since. All its cards are in one row,
// so one condition keeps writers who race from passing the limit or evicting a starred profile.
class Shelf {
 public:
  using Cards = std::vector<Card>;

  static absl::StatusOr<Shelf> Read(const Store& store, const std::string& owner) {
    Shelf shelf;
    shelf.owner_ = owner;
    ASSIGN_OR_RETURN(shelf.as_read_, store.Get(Table::kLibrary, Encode(shelf.owner_)));
    if (shelf.as_read_ && !Decode(*shelf.as_read_, shelf.last_serial_, shelf.cards_)) {
      return Damaged("the library of {} does not decode", shelf.QuotedOwner());
    }
    return shelf;
  }

  bool stored() const { return as_read_.has_value(); }
  const Cards& cards() const { return cards_; }  // Oldest first.
  std::string ContentKey(const Card& card) const { return Encode(owner_, card.serial); }

  absl::StatusOr<Cards::iterator> Find(std::string_view name) {
    const auto card = std::find_if(cards_.begin(), cards_.end(),
                                   [&](const Card& other) { return other.name == name; });
    if (card != cards_.end()) return card;
    return Refuse(v1::REASON_UNKNOWN_NAME, "the library of {} has no profile {}", QuotedOwner(),
                  Quote(name));
  }

  const Card& Add(const NamedProfile& named, bool starred, int64_t now_ms) {
    cards_.push_back({++last_serial_, named.name, named.game, starred, now_ms});
    writes_.push_back({Table::kLibrary, ContentKey(cards_.back()), Encode(named)});
    return cards_.back();
  }

  void Remove(Cards::const_iterator card) {
    writes_.push_back({Table::kLibrary, ContentKey(*card), std::nullopt});
    cards_.erase(card);
  }

  // Returns the name of the profile that had to go, if one did.
  absl::StatusOr<std::string> MakeRoom(bool evict) {
    if (cards_.size() < limits::kProfilesPerOwner) return "";
    if (!evict) {
      return Refuse(v1::REASON_LIMIT_EXCEEDED, "a library holds at most {} profiles; delete one",
                    limits::kProfilesPerOwner);
    }
    const auto oldest =
        std::find_if(cards_.begin(), cards_.end(), [](const Card& card) { return !card.starred; });
    if (oldest == cards_.end()) {
      return Refuse(v1::REASON_LIMIT_EXCEEDED,
                    "a library holds at most {} profiles, and all of these are starred; "
                    "unstar or delete one",
                    limits::kProfilesPerOwner);
    }
    std::string name = oldest->name;
    Remove(oldest);
    return name;
  }

  // Moves it to an owner who has no library.
  absl::StatusOr<Transaction> ToMove(const Store& store, const std::string& owner) && {
    Shelf moved = *this;
    moved.owner_ = owner;
    moved.as_read_.reset();
    for (const Card& card : cards_) {
      ASSIGN_OR_RETURN(auto content, store.Get(Table::kLibrary, ContentKey(card)));
      moved.writes_.push_back({Table::kLibrary, moved.ContentKey(card), std::move(content)});
    }
    Transaction both = std::move(moved).ToTransaction();
    Transaction deletion = std::move(*this).ToDeletion();
    both.conditions.push_back(deletion.conditions.front());
    both.writes.insert(both.writes.end(), deletion.writes.begin(), deletion.writes.end());
    return both;
  }

  Transaction ToDeletion() && {
    while (!cards_.empty()) Remove(cards_.begin());
    Transaction transaction = std::move(*this).ToTransaction();
    transaction.writes.back().value.reset();
    return transaction;
  }

  Transaction ToTransaction() && {
    writes_.push_back({Table::kLibrary, Encode(owner_), Encode(last_serial_, cards_)});
    return {.conditions = {{Table::kLibrary, Encode(owner_), std::move(as_read_)}},
            .writes = std::move(writes_)};
  }

 private:
  std::string QuotedOwner() const { return Quote(IsUtf8(owner_) ? owner_ : owner_.substr(1)); }

  std::string owner_;
  std::optional<std::string> as_read_;
  uint64_t last_serial_ = 0;
  Cards cards_;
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
absl::StatusOr<Shelf> OpenShelf(const MatchRepository& repository, const Caller& caller,
                                const Request& request) {
  RETURN_IF_ERROR(CheckName("owner", request.owner()));
  Store& store = repository.store();
  const std::string name = request.owner().empty() ? "local" : request.owner();
  const std::string owner = OwnerKey(name, request.staff());
  return RetryOnConflict([&]() -> absl::StatusOr<Shelf> {
    ASSIGN_OR_RETURN(Shelf old, Shelf::Read(store, name));
    ASSIGN_OR_RETURN(Shelf shelf, Shelf::Read(store, owner));
    if (shelf.stored() || !old.stored()) return shelf;
    if (caller.subject != name || (caller.role == Role::kPlayer) == request.staff()) return old;
    ASSIGN_OR_RETURN(const bool is_players, HoldsASeat(repository, name));
    if (is_players == request.staff()) return shelf;
    ASSIGN_OR_RETURN(Transaction move, std::move(old).ToMove(store, owner));
    RETURN_IF_ERROR(store.CommitAndWait(std::move(move)));
    return Shelf::Read(store, owner);
  });
}

template <typename Request>
absl::Status ChangeShelf(const MatchRepository& repository, const Caller& caller,
                         const Request& request,
                         const std::function<absl::Status(Shelf&)>& change) {
  return RetryOnConflict([&]() -> absl::Status {
    ASSIGN_OR_RETURN(Shelf shelf, OpenShelf(repository, caller, request));
    RETURN_IF_ERROR(change(shelf));
    return repository.store().CommitAndWait(std::move(shelf).ToTransaction());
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
  const auto save = [&](Shelf& shelf) -> absl::Status {
    bool starred = request.starred();
    if (const auto replaced = shelf.Find(named.name); replaced.ok()) {
      starred = starred || (*replaced)->starred;
      shelf.Remove(*replaced);
    }
    ASSIGN_OR_RETURN(*response.mutable_evicted(), shelf.MakeRoom(request.evict()));
    *response.mutable_profile() = shelf.Add(named, starred, now_ms_()).ToProto();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ChangeShelf(repository_, caller, request, save));
  return response;
}

absl::StatusOr<v1::ListProfilesResponse> Library::ListProfiles(
    const Caller& caller, const v1::ListProfilesRequest& request) {
  ASSIGN_OR_RETURN(const Shelf shelf, OpenShelf(repository_, caller, request));
  v1::ListProfilesResponse response;
  for (const Card& card : shelf.cards()) *response.add_profiles() = card.ToProto();
  return response;
}

absl::StatusOr<v1::GetProfileResponse> Library::GetProfile(const Caller& caller,
                                                           const v1::GetProfileRequest& request) {
  for (uint64_t missed_serial = 0;;) {
    ASSIGN_OR_RETURN(Shelf shelf, OpenShelf(repository_, caller, request));
    ASSIGN_OR_RETURN(const auto card, shelf.Find(request.name()));
    ASSIGN_OR_RETURN(const auto content,
                     repository_.store().Get(Table::kLibrary, shelf.ContentKey(*card)));
    // It may have been replaced between the two reads.
    if (!content && std::exchange(missed_serial, card->serial) != card->serial) continue;

    NamedProfile named;
    if (!content || !Decode(*content, named)) {
      return Damaged("the profile {} is missing or does not decode", Quote(request.name()));
    }
    v1::GetProfileResponse response;
    v1::SavedProfile& saved = *response.mutable_profile();
    saved = card->ToProto();
    ASSIGN_OR_RETURN(*saved.mutable_profile(),
                     named.Unpack(repository_.registry(), request.form()));
    return response;
  }
}

absl::StatusOr<v1::StarProfileResponse> Library::StarProfile(
    const Caller& caller, const v1::StarProfileRequest& request) {
  const auto star = [&](Shelf& shelf) -> absl::Status {
    ASSIGN_OR_RETURN(const auto card, shelf.Find(request.name()));
    card->starred = request.starred();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ChangeShelf(repository_, caller, request, star));
  return v1::StarProfileResponse();
}

absl::StatusOr<v1::DeleteProfileResponse> Library::DeleteProfile(
    const Caller& caller, const v1::DeleteProfileRequest& request) {
  const auto remove = [&](Shelf& shelf) -> absl::Status {
    ASSIGN_OR_RETURN(const auto card, shelf.Find(request.name()));
    shelf.Remove(card);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ChangeShelf(repository_, caller, request, remove));
  return v1::DeleteProfileResponse();
}

absl::StatusOr<uint64_t> Library::Erase(const Erasure& erasure) {
  std::vector<std::string> owners = {OwnerKey(erasure.player, /*staff=*/false)};
  if (erasure.staff) owners.push_back(OwnerKey(erasure.player, /*staff=*/true));
  if (erasure.staff || !erasure.matches.empty()) owners.push_back(erasure.player);  // Format 1.
  uint64_t libraries = 0;
  for (const std::string& owner : owners) {
    RETURN_IF_ERROR(RetryOnConflict([&]() -> absl::Status {
      ASSIGN_OR_RETURN(Shelf shelf, Shelf::Read(repository_.store(), owner));
      if (!shelf.stored()) return absl::OkStatus();
      if (!erasure.dry_run)
        RETURN_IF_ERROR(repository_.store().CommitAndWait(std::move(shelf).ToDeletion()));
      ++libraries;
      return absl::OkStatus();
    }));
  }
  return libraries;
}

}  // namespace scoresheet
