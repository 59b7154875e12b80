// How a table takes part in the erasure of a player.

#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/matches/people/name_search.h"
#include "services/matches/people/people.h"

namespace scoresheet {

// Whom to erase.
struct Erasure {
  std::string player;                // Never empty.
  bool staff = false;                // Also the member of staff of that name.
  bool dry_run = false;              // Only count.
  bool everywhere = true;            // Scrub text about other people's matches too.
  std::set<std::string> matches;     // Those they played in.
  std::set<std::string> longer_ids;  // Other people's, and the like, that hold theirs.

  // An id such as "7" or "2018" is also an amount or a year, which other people's records must
  // keep.
  bool IsDistinctive() const;

  // Whether text about this match may be scrubbed.
  bool Reaches(const std::string& match) const {
    return (everywhere && IsDistinctive()) || matches.contains(match);
  }

  bool IsNamedIn(std::string_view text) const { return HoldsName(text, player, longer_ids); }
  bool Scrub(std::string& text) const { return ScrubName(text, player, longer_ids); }

  // Gives `change` each row of a table with a key in [begin, end), and stores the row if it returns
  // true. Resetting the value deletes it. A row that another write changed first is read and given
  // again. Returns how many changed.
  absl::StatusOr<uint64_t> RewriteRows(
      Store& store, Table table, std::string_view begin, std::string_view end,
      const std::function<absl::StatusOr<bool>(Row&)>& change) const;
};

// Removes the name from one table's free text, with conditional writes, and blocks until that is on
// disk. It returns how many records held it. It runs again after a crash, so it must be idempotent.
using Eraser = std::function<absl::StatusOr<uint64_t>(const Erasure&)>;

}  // namespace scoresheet
