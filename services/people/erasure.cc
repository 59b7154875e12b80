#include "services/people/erasure.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

constexpr std::string_view kErasedMark = "[erased]";

// Other scripts may put no space between words, so only ASCII joins two characters into one word.
bool InOneWord(char a, char b) { return absl::ascii_isalnum(a) && absl::ascii_isalnum(b); }

size_t FindWord(std::string_view text, std::string_view word, size_t from) {
  const auto same = [](char a, char b) { return absl::ascii_tolower(a) == absl::ascii_tolower(b); };
  for (size_t at = from; at + word.size() <= text.size(); ++at) {
    const size_t end = at + word.size();
    if (std::ranges::equal(text.substr(at, word.size()), word, same) &&
        (at == 0 || !InOneWord(text[at - 1], text[at])) &&
        (end == text.size() || !InOneWord(text[end - 1], text[end]))) {
      return at;
    }
  }
  return std::string_view::npos;
}

absl::Status RewriteRow(Store& store, Row row,
                        const std::function<absl::StatusOr<bool>(Row&)>& change) {
  while (row.value) {
    Row changed = row;
    ASSIGN_OR_RETURN(const bool differs, change(changed));
    if (!differs) break;
    absl::Status status = store.CommitAndWait({.conditions = {row}, .writes = {changed}});
    if (!absl::IsAborted(status)) return status;
    ASSIGN_OR_RETURN(row.value, store.Get(row.table, row.key));
  }
  return absl::OkStatus();
}

}  // namespace

bool Erasure::IsDistinctive() const {
  return player.size() >= 3 && std::ranges::any_of(player, [](char c) {
           return absl::ascii_isalpha(c) || !absl::ascii_isascii(c);
         });
}

bool Erasure::IsNamedIn(std::string_view text) const {
  return FindWord(text, player, 0) != std::string_view::npos;
}

bool Erasure::Scrub(std::string& text) const {
  std::string scrubbed;
  size_t done = 0;
  for (size_t at = FindWord(text, player, 0); at != std::string_view::npos;
       at = FindWord(text, player, done)) {
    scrubbed.append(text, done, at - done).append(kErasedMark);
    done = at + player.size();
  }
  if (done == 0) return false;
  text = scrubbed.append(text, done);
  return true;
}

absl::Status RewriteRows(Store& store, Table table, std::string_view begin, std::string_view end,
                         const std::function<absl::StatusOr<bool>(Row&)>& change) {
  constexpr size_t kRowsAtOnce = 256;
  for (std::string from(begin);;) {
    ASSIGN_OR_RETURN(std::vector<Row> rows, store.Scan(table, from, end, kRowsAtOnce));
    if (rows.empty()) return absl::OkStatus();
    from = rows.back().key + '\0';
    for (Row& row : rows) RETURN_IF_ERROR(RewriteRow(store, std::move(row), change));
  }
}

}  // namespace scoresheet
