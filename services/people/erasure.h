// How a table takes part in the erasure of a player.

#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/people/people.h"

namespace scoresheet {

// Whom to erase.
struct Erasure {
  std::string player;             // Never empty.
  PersonRef person = kNobody;     // Their reference, if they have one.
  std::set<std::string> matches;  // Those they played in. Needed only if the id is not distinctive.

  // An id such as "7" or "2018" is also an amount or a year, which other people's records must
  // keep.
  bool IsDistinctive() const;

  // Whether text about this match may be scrubbed.
  bool Reaches(const std::string& match) const {
    return IsDistinctive() || matches.contains(match);
  }

  // Whether `text` holds the id as a whole word, in any ASCII letter case.
  bool IsNamedIn(std::string_view text) const;

  // Replaces each such word with "[erased]", and returns whether there was one.
  bool Scrub(std::string& text) const;
};

// Removes the name from one table's free text, with conditional writes, and blocks until that is on
// disk. A reference needs no work. It runs again after a crash, so it must be safe to repeat.
using Eraser = std::function<absl::Status(const Erasure&)>;

// For an Eraser: gives `change` each row of a table with a key in [begin, end), and stores the row
// if it returns true. Resetting the value deletes it. A row that another write changed first is
// read and given again.
absl::Status RewriteRows(Store& store, Table table, std::string_view begin, std::string_view end,
                         const std::function<absl::StatusOr<bool>(Row&)>& change);

}  // namespace scoresheet
