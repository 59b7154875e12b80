#include "services/log/attempt_rings.h"

#include <algorithm>
#include <functional>
#include <set>

#include "engine/core/bytes.h"
#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/base/paging.h"
#include "services/matches/search_key.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

// The ring for attempts with no seat comes after those of the seats.
constexpr Seat kNoSeat = limits::kSeats;

// docs/internals/tables.md describes the rows. No ring's key starts another's.
std::string CountKey(const std::string& ring) { return "c" + ring; }
std::string SlotKey(const std::string& ring, size_t slot) { return "s" + ring + Encode(slot); }

// Appends the ring's attempts, oldest first, and returns their size.
absl::StatusOr<size_t> ReadRing(const Store& store, const std::string& ring,
                                v1::ListAttemptsResponse& page) {
  ASSIGN_OR_RETURN(const std::vector<Row> rows,
                   store.Scan(Table::kAttempts, SlotKey(ring, 0),
                              SlotKey(ring, limits::kAttemptsKept), limits::kAttemptsKept));
  size_t bytes = 0;
  for (const Row& row : rows) {
    if (!page.add_attempts()->ParseFromString(*row.value)) {
      return Damaged("a refused attempt does not decode");
    }
    bytes += row.value->size();
  }
  const auto end = page.mutable_attempts()->end();
  std::sort(end - std::ssize(rows), end,
            [](const v1::Attempt& a, const v1::Attempt& b) { return a.ordinal() < b.ordinal(); });
  return bytes;
}

// As in a search for matches, the white space around an id does not count.
absl::StatusOr<std::set<PersonRef>> FindSpellings(const Store& store, const std::string& player) {
  if (player.empty()) return std::set{kNobody};
  const std::string key(SearchKey(player));
  ASSIGN_OR_RETURN(const PersonRef bare, FindPerson(store, key));
  std::set<PersonRef> people;
  if (bare != kNobody) people.insert(bare);
  for (const std::string_view space : kSpacesAroundKey) {
    for (const std::string& prefix : {std::string(space), key + std::string(space)}) {
      ASSIGN_OR_RETURN(const auto spaced, FindPlayers(store, prefix));
      for (const auto& [id, person] : spaced) {
        if (SearchKey(id) == key) people.insert(person);
      }
    }
  }
  return people;
}

// The rings of all the id's spellings, ordered and numbered as if they were one.
absl::StatusOr<v1::ListAttemptsResponse> ReadRingsOf(const Store& store,
                                                     const std::string& player) {
  ASSIGN_OR_RETURN(const std::set<PersonRef> people, FindSpellings(store, player));
  v1::ListAttemptsResponse rings;
  auto& attempts = *rings.mutable_attempts();
  uint64_t ever = 0;
  for (const PersonRef person : people) {
    ASSIGN_OR_RETURN(const size_t bytes, ReadRing(store, RingOfUploads(person), rings));
    if (bytes > 0) ever += attempts.rbegin()->ordinal();
  }
  if (people.size() < 2) return rings;
  std::stable_sort(attempts.pointer_begin(), attempts.pointer_end(),
                   [](const v1::Attempt* a, const v1::Attempt* b) { return a->at() < b->at(); });
  uint64_t ordinal = ever - attempts.size();
  for (v1::Attempt& attempt : attempts) attempt.set_ordinal(++ordinal);
  return rings;
}

absl::Status ReadUploads(const Store& store, const v1::ListAttemptsRequest& request,
                         v1::ListAttemptsResponse& page) {
  ASSIGN_OR_RETURN(const Cursor cursor, Cursor::Parse(request.cursor()));
  ASSIGN_OR_RETURN(v1::ListAttemptsResponse ring, ReadRingsOf(store, request.player()));
  size_t bytes = 0;
  for (v1::Attempt& attempt : *ring.mutable_attempts()) {
    if (attempt.ordinal() <= cursor.done) continue;
    if (bytes >= kPageBytes) {
      page.set_next_cursor(Cursor{.done = static_cast<uint32_t>(attempt.ordinal() - 1)}.ToText());
      break;
    }
    if (!request.content()) attempt.clear_content();
    bytes += (*page.add_attempts() = std::move(attempt)).ByteSizeLong();
  }
  return absl::OkStatus();
}

absl::Status ReadAppends(const Store& store, const v1::ListAttemptsRequest& request,
                         v1::ListAttemptsResponse& page) {
  RETURN_IF_ERROR(store.GetMatch(request.match()).status());
  if (request.seat() >= limits::kSeats)
    return Invalid("seat: no match has a seat {}", request.seat());
  if (request.has_seat()) {
    return ReadRing(store, RingOfSeat(request.match(), request.seat()), page).status();
  }
  ASSIGN_OR_RETURN(const Cursor cursor, Cursor::Parse(request.cursor()));
  size_t bytes = 0;
  for (Seat seat = cursor.done; seat <= kNoSeat; ++seat) {
    if (bytes >= kPageBytes) {
      page.set_next_cursor(Cursor{.done = seat}.ToText());
      break;
    }
    ASSIGN_OR_RETURN(const size_t more, ReadRing(store, RingOfSeat(request.match(), seat), page));
    bytes += more;
  }
  return absl::OkStatus();
}

// Each player of a refused upload has a copy of it.
bool IsSameUpload(const v1::Attempt& a, const v1::Attempt& b) {
  return a.upload() && b.upload() && a.match() == b.match() && a.at() == b.at() &&
         a.error().message() == b.error().message();
}

// A game or a challenge may be called as a player is.
bool UploadNamesPlayer(const Erasure& erasure, v1::ImportedMatch upload) {
  upload.clear_challenge();
  upload.mutable_spec()->clear_game();
  return erasure.IsNamedIn(ToShortJson(upload));
}

bool ScrubAttempt(const Erasure& erasure, v1::Attempt& attempt) {
  bool changed = erasure.Scrub(*attempt.mutable_error()->mutable_message());
  if (attempt.has_event()) changed |= erasure.Scrub(*attempt.mutable_event()->mutable_body());
  if (attempt.upload()) changed |= erasure.Scrub(*attempt.mutable_match());
  if (attempt.has_content() && (changed || UploadNamesPlayer(erasure, attempt.content()))) {
    attempt.clear_content();
    changed = true;
  }
  return changed;
}

}  // namespace

std::string RingOfSeat(std::string_view match, std::optional<Seat> seat) {
  return "m" + Encode(match, seat.value_or(kNoSeat));
}

std::array<std::string, 2> AttemptPrefixes(std::string_view match) {
  const std::string rings = "m" + Encode(match);
  return {"c" + rings, "s" + rings};
}

std::string RingOfUploads(PersonRef player) { return "u" + Encode(player); }

absl::StatusOr<Transaction> DraftAttempts(const Store& store, const std::string& ring,
                                          std::span<v1::Attempt> attempts, uint64_t count) {
  ASSIGN_OR_RETURN(const auto counted, store.Get(Table::kAttempts, CountKey(ring)));
  uint64_t before = 0;
  if (counted && !Decode(*counted, before)) return Damaged("a count of attempts does not decode");
  Transaction transaction{.conditions = {{Table::kAttempts, CountKey(ring), counted}},
                          .writes = {{Table::kAttempts, CountKey(ring), Encode(before + count)}}};
  if (!attempts.empty() && !attempts.front().upload()) {
    const Row& kept = transaction.conditions.emplace_back(NotPruned(attempts.front().match()));
    ASSIGN_OR_RETURN(const auto tombstone, store.Get(kept.table, kept.key));
    if (tombstone) return Transaction();
  }
  uint64_t ordinal = before + count - attempts.size();
  for (v1::Attempt& attempt : attempts) {
    attempt.set_ordinal(++ordinal);
    transaction.writes.push_back({Table::kAttempts, SlotKey(ring, ordinal % limits::kAttemptsKept),
                                  attempt.SerializeAsString()});
  }
  return transaction;
}

absl::StatusOr<v1::ListAttemptsResponse> ReadAttempts(const Store& store,
                                                      const v1::ListAttemptsRequest& request) {
  if (request.has_player() != request.match().empty())
    return Invalid("give either match or player");
  if (request.has_player() && request.has_seat()) return Invalid("seat: it needs a match");
  v1::ListAttemptsResponse page;
  RETURN_IF_ERROR(request.has_player() ? ReadUploads(store, request, page)
                                       : ReadAppends(store, request, page));
  return page;
}

absl::StatusOr<uint64_t> EraseFromAttempts(Store& store, const Erasure& erasure) {
  ASSIGN_OR_RETURN(const PersonRef person, FindPerson(store, erasure.player));
  const std::string uploads = RingOfUploads(person);
  v1::ListAttemptsResponse theirs;
  if (person != kNobody) {
    const absl::Status read = ReadRing(store, uploads, theirs).status();
    if (!absl::IsDataLoss(read)) RETURN_IF_ERROR(read);  // Damage is deleted below.
  }
  if (person != kNobody && !erasure.dry_run) {
    RETURN_IF_ERROR(
        store.CommitAndWait({.writes = {{Table::kAttempts, CountKey(uploads), std::nullopt}}}));
  }
  return erasure.RewriteRows(store, Table::kAttempts, "s", "t", [&](Row& row) {
    const bool own = person != kNobody && row.key.starts_with("s" + uploads);
    v1::Attempt attempt;
    // One that does not decode cannot be shown, and may hold the name.
    if (own || !attempt.ParseFromString(*row.value)) {
      row.value.reset();
      return true;
    }
    const bool reached =
        erasure.Reaches(attempt.match()) ||
        std::ranges::any_of(theirs.attempts(), std::bind_front(IsSameUpload, std::cref(attempt)));
    const bool played = std::ranges::count(attempt.content().spec().players(), erasure.player) > 0;
    if (played) attempt.clear_content();
    const bool scrubbed = (reached || played) && ScrubAttempt(erasure, attempt);
    if (!played && !scrubbed) return false;
    row.value = attempt.SerializeAsString();
    return true;
  });
}

}  // namespace scoresheet
