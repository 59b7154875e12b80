#include "services/rules/library.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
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

// One owner's library as it was read, and the changes to it since. All its cards are in one row,
// so one condition keeps writers who race from passing the limit or evicting a starred profile.
class Shelf {
 public:
  using Cards = std::vector<Card>;

  static absl::StatusOr<Shelf> Read(const Store& store, const std::string& owner) {
    RETURN_IF_ERROR(CheckName("owner", owner));
    Shelf shelf;
    shelf.owner_ = owner.empty() ? "local" : owner;
    ASSIGN_OR_RETURN(shelf.as_read_, store.Get(Table::kLibrary, Encode(shelf.owner_)));
    if (shelf.as_read_ && !Decode(*shelf.as_read_, shelf.last_serial_, shelf.cards_)) {
      return Damaged("the library of {} does not decode", Quote(shelf.owner_));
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
    return Refuse(v1::REASON_UNKNOWN_NAME, "the library of {} has no profile {}", Quote(owner_),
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
  std::string owner_;
  std::optional<std::string> as_read_;
  uint64_t last_serial_ = 0;
  Cards cards_;
  std::vector<Row> writes_;
};

// Starts again whenever another change came first, which means that somebody made progress.
absl::Status ChangeShelf(Store& store, const std::string& owner,
                         const std::function<absl::Status(Shelf&)>& change) {
  while (true) {
    ASSIGN_OR_RETURN(Shelf shelf, Shelf::Read(store, owner));
    RETURN_IF_ERROR(change(shelf));
    absl::Status status = store.CommitAndWait(std::move(shelf).ToTransaction());
    if (ReasonOf(status) != v1::REASON_STALE_STATE) return status;
  }
}

}  // namespace

absl::StatusOr<v1::SaveProfileResponse> Library::SaveProfile(
    const v1::SaveProfileRequest& request) {
  if (request.name().empty()) return Invalid("name: a saved profile needs one");
  ASSIGN_OR_RETURN(const NamedProfile named, NamedProfile::Make(registry_, request.game(),
                                                                request.name(), request.profile()));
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
  RETURN_IF_ERROR(ChangeShelf(store_, request.owner(), save));
  return response;
}

absl::StatusOr<v1::ListProfilesResponse> Library::ListProfiles(
    const v1::ListProfilesRequest& request) const {
  ASSIGN_OR_RETURN(const Shelf shelf, Shelf::Read(store_, request.owner()));
  v1::ListProfilesResponse response;
  for (const Card& card : shelf.cards()) *response.add_profiles() = card.ToProto();
  return response;
}

absl::StatusOr<v1::GetProfileResponse> Library::GetProfile(
    const v1::GetProfileRequest& request) const {
  for (uint64_t missed_serial = 0;;) {
    ASSIGN_OR_RETURN(Shelf shelf, Shelf::Read(store_, request.owner()));
    ASSIGN_OR_RETURN(const auto card, shelf.Find(request.name()));
    ASSIGN_OR_RETURN(const auto content, store_.Get(Table::kLibrary, shelf.ContentKey(*card)));
    // It may have been replaced between the two reads.
    if (!content && std::exchange(missed_serial, card->serial) != card->serial) continue;

    NamedProfile named;
    if (!content || !Decode(*content, named)) {
      return Damaged("the profile {} is missing or does not decode", Quote(request.name()));
    }
    v1::GetProfileResponse response;
    v1::SavedProfile& saved = *response.mutable_profile() = card->ToProto();
    ASSIGN_OR_RETURN(*saved.mutable_profile(), named.Unpack(registry_, request.form()));
    return response;
  }
}

absl::StatusOr<v1::StarProfileResponse> Library::StarProfile(
    const v1::StarProfileRequest& request) {
  const auto star = [&](Shelf& shelf) -> absl::Status {
    ASSIGN_OR_RETURN(const auto card, shelf.Find(request.name()));
    card->starred = request.starred();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ChangeShelf(store_, request.owner(), star));
  return v1::StarProfileResponse();
}

absl::StatusOr<v1::DeleteProfileResponse> Library::DeleteProfile(
    const v1::DeleteProfileRequest& request) {
  const auto remove = [&](Shelf& shelf) -> absl::Status {
    ASSIGN_OR_RETURN(const auto card, shelf.Find(request.name()));
    shelf.Remove(card);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ChangeShelf(store_, request.owner(), remove));
  return v1::DeleteProfileResponse();
}

absl::Status Library::Forget(const std::string& owner) {
  if (!CheckName("owner", owner).ok()) return absl::OkStatus();  // It cannot have one.
  while (true) {
    ASSIGN_OR_RETURN(Shelf shelf, Shelf::Read(store_, owner));
    if (!shelf.stored()) return absl::OkStatus();
    absl::Status status = store_.CommitAndWait(std::move(shelf).ToDeletion());
    if (ReasonOf(status) != v1::REASON_STALE_STATE) return status;
  }
}

}  // namespace scoresheet
