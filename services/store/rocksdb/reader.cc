#include "services/store/rocksdb/reader.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/store/block_codec.h"
#include "services/store/cursor.h"

namespace scoresheet::rocks {
namespace {

using storage::v1::FeedGroup;
using storage::v1::MatchEntry;
using storage::v1::MatchHead;
using View = Database::View;

constexpr size_t kPageBytes = 4 * limits::kMiB;
constexpr size_t kFewestToWalk =
    8;  // Matches. For fewer, making iterators costs more than it saves.

bool Parse(std::string_view bytes, google::protobuf::MessageLite& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

absl::Status InMatch(std::string_view id, const absl::Status& status) {
  return Within(fmt::format("match {}", Quote(id)), status);
}

absl::Status BadEntry(Ordinal match) {
  return Damaged("the entry of match number {} is missing or does not decode", match);
}

bool IsValidFeedGroup(const FeedGroup& columns) {
  const auto known = [](uint32_t notice) { return notice <= static_cast<uint32_t>(Notice::kLast); };
  return !columns.sizes().empty() && columns.after_size() == columns.sizes_size() &&
         columns.ordinal_steps_size() == columns.sizes_size() &&
         std::count(columns.sizes().begin(), columns.sizes().end(), 0U) == columns.notices_size() &&
         std::all_of(columns.notices().begin(), columns.notices().end(), known);
}

size_t BytesOf(const Block& block) {
  size_t bytes = 0;
  for (const Event& event : block.events) bytes += sizeof(event) + event.body.size();
  return bytes;
}

size_t BytesOf(const StoredMatch& match) {
  size_t bytes = match.header.size() + match.summary.size();
  if (match.blocks == nullptr) return bytes;
  for (const std::string& block : *match.blocks) bytes += block.size();
  return bytes;
}

absl::StatusOr<std::optional<Ordinal>> FindOrdinal(const View& view, std::string_view id) {
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, view.Get(keys::Id(id)));
  if (!bytes) return std::nullopt;
  Ordinal match = 0;
  if (!Decode(*bytes, match)) return InMatch(id, Damaged("its number does not decode"));
  return match;
}

absl::StatusOr<Ordinal> GetOrdinal(const View& view, std::string_view id) {
  ASSIGN_OR_RETURN(const std::optional<Ordinal> match, FindOrdinal(view, id));
  if (!match) return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(id));
  return *match;
}

absl::StatusOr<MatchEntry> GetEntry(const View& view, Ordinal match) {
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, view.Get(keys::Match(match)));
  MatchEntry entry;
  if (!bytes || !Parse(*bytes, entry)) return BadEntry(match);
  return entry;
}

// For a walk, which one bad entry must not stop. Its stand-in has the id that leads to it, which
// only a scan of all ids can find, and no header, so that whoever reads the match finds the damage.
absl::StatusOr<MatchEntry> GetEntryOrStandIn(const View& view, Ordinal match) {
  absl::StatusOr<MatchEntry> entry = GetEntry(view, match);
  if (!absl::IsDataLoss(entry.status())) return entry;
  const std::string number = Encode(match);
  RETURN_IF_ERROR(view.Scan(keys::AllIds(), [&](std::string_view key, std::string_view value) {
    if (value == number) entry.emplace().set_id(std::string(key.substr(keys::Id("").size())));
    return !entry.ok();
  }));
  return entry;
}

absl::StatusOr<MatchHead> GetHead(const View& view, Ordinal match) {
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, view.Get(keys::Head(match)));
  MatchHead head;
  if (!bytes || !Parse(*bytes, head)) {
    return Damaged("the record of where it ends is missing or does not decode");
  }
  return head;
}

absl::StatusOr<Block> GetBlock(const View& view, Ordinal match, uint32_t index, uint32_t blocks) {
  const uint32_t first = index * kBlockEvents + 1;
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, view.Get(keys::Block(match, index)));
  const bool is_full = index + 1 < blocks;
  return DecodeStoredBlock(bytes, first, is_full ? first + kBlockEvents - 1 : first);
}

// A walk passes all the blocks of a short match on its way to the last, which every read needs.
MatchBlocks GetBlocksIfCheap(const View& view, Ordinal match, uint32_t count) {
  constexpr uint32_t kMostBlocks = 16;
  constexpr size_t kMostBytes = 64 * limits::kKiB;
  if (count > (view.walking() ? kMostBlocks : 1)) return nullptr;
  auto blocks = std::make_shared<std::vector<std::string>>();
  for (size_t bytes = 0; blocks->size() < count; bytes += blocks->back().size()) {
    if (bytes > kMostBytes) return nullptr;
    auto block = view.Get(keys::Block(match, blocks->size()));
    if (!block.ok() || !*block) return nullptr;
    blocks->push_back(**std::move(block));
  }
  return blocks;
}

// Why a part of a match could not be read: MATCH_PRUNED if that explains it, or else `failure`.
absl::Status PrunedOr(const View& view, std::string_view id, Ordinal match,
                      const absl::Status& failure) {
  const absl::StatusOr<MatchEntry> entry = GetEntry(view, match);
  return entry.ok() && entry->removed() ? MatchPruned(id) : InMatch(id, failure);
}

// Damage here must not hide the match, or stop a listing: it shows when the events are read.
absl::StatusOr<StoredMatch> ToStoredMatch(const View& view, uint64_t epoch, Ordinal match,
                                          MatchEntry entry) {
  const CursorPosition position{.number = match,
                                .nonce = entry.header().empty() ? 0 : NonceOfMatch(entry.header())};
  StoredMatch stored{.id = std::move(*entry.mutable_id()),
                     .header = std::move(*entry.mutable_header()),
                     .number = match,
                     .cursor = FormatCursor(CursorKind::kMatches, epoch, position)};
  absl::StatusOr<MatchHead> head = GetHead(view, match);
  if (!head.ok()) {
    if (!absl::IsDataLoss(head.status())) return head.status();
    stored.damage = InMatch(stored.id, head.status());
    return stored;
  }
  stored.summary = std::move(*head->mutable_summary());
  if (head->blocks() == 0) return stored;

  const uint32_t index = head->blocks() - 1;
  const uint32_t first = index * kBlockEvents + 1;
  stored.blocks = GetBlocksIfCheap(view, match, head->blocks());
  const absl::StatusOr<Block> last = stored.blocks != nullptr
                                         ? DecodeStoredBlock(stored.blocks->back(), first, first)
                                         : GetBlock(view, match, index, head->blocks());
  if (!last.ok() && !absl::IsDataLoss(last.status())) return last.status();
  stored.events = last.ok() ? last->events.back().sequence : first;
  stored.turns = last.ok() ? last->events.back().turn : head->turn();
  return stored;
}

// The matches whose numbers `next` gives, until it gives none or there are `limit`.
absl::StatusOr<std::vector<StoredMatch>> CollectMatches(
    const View& view, uint64_t epoch, const std::function<std::optional<Ordinal>()>& next,
    size_t limit) {
  std::vector<StoredMatch> matches;
  for (size_t bytes = 0; matches.size() < limit && bytes < kPageBytes;) {
    const std::optional<Ordinal> number = next();
    if (!number) break;
    absl::StatusOr<MatchEntry> entry = GetEntryOrStandIn(view, *number);
    if (!entry.ok()) {
      if (matches.empty()) return entry.status();
      break;  // The next page starts with it.
    }
    if (entry->removed()) continue;
    ASSIGN_OR_RETURN(StoredMatch match, ToStoredMatch(view, epoch, *number, *std::move(entry)));
    bytes += BytesOf(match);
    matches.push_back(std::move(match));
  }
  return matches;
}

absl::StatusOr<CursorPosition> ParseListCursor(const View& view, uint64_t epoch,
                                               std::string_view cursor) {
  ASSIGN_OR_RETURN(const CursorPosition position, ParseCursor(CursorKind::kMatches, epoch, cursor));
  if (position.nonce == 0) return position;
  ASSIGN_OR_RETURN(const auto bytes, view.Get(keys::Match(position.number)));
  if (!bytes) return CursorRewound();
  MatchEntry entry;
  if (!Parse(*bytes, entry)) return position;
  if (!entry.removed() && NonceOfMatch(entry.header()) != position.nonce) return CursorRewound();
  return position;
}

absl::StatusOr<FeedGroup> ParseFeedGroup(uint64_t group, std::string_view bytes) {
  FeedGroup columns;
  if (Parse(bytes, columns) && IsValidFeedGroup(columns)) return columns;
  return Damaged("group {} of the feed does not decode", group);
}

struct FeedPage {
  size_t limit = 0;
  bool skim = false;  // As Store::SkimFeed.
};

// Adds the group's entries that come after `position` until the page is full.
absl::Status AddFeedEntries(const View& view, uint64_t epoch, uint64_t group,
                            std::string_view bytes, CursorPosition position, FeedPage page,
                            std::vector<FeedEntry>& entries) {
  ASSIGN_OR_RETURN(const FeedGroup columns, ParseFeedGroup(group, bytes));
  const uint32_t size = columns.sizes_size();
  const bool resumes = group == position.number;
  if (resumes && (position.entries > size || position.nonce != columns.nonce()))
    return CursorRewound();
  const uint32_t skip = resumes ? position.entries : 0;

  Ordinal match = 0;
  int notices = 0;
  for (uint32_t i = 0; i < size && entries.size() < page.limit; ++i) {
    match += columns.ordinal_steps(i);
    const uint32_t notice = columns.sizes(i) == 0 ? columns.notices(notices++) : 0;
    const bool plain =
        columns.sizes(i) != 0 && (columns.sizes(i) & (kFeedCreated | kFeedSetSummary)) == 0;
    if (i < skip || (page.skim && plain && i + 1 < size)) continue;
    ASSIGN_OR_RETURN(MatchEntry entry, GetEntryOrStandIn(view, match));
    entries.push_back(
        {.match = std::move(*entry.mutable_id()),
         .created = (columns.sizes(i) & kFeedCreated) != 0,
         .after = columns.after(i),
         .count = columns.sizes(i) >> kFeedCountShift,
         .cursor = FormatCursor(CursorKind::kFeed, epoch, {group, i + 1, columns.nonce()}),
         .notice = static_cast<Notice>(notice)});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FeedEntry>> ReadFeedPage(const View& view, uint64_t epoch,
                                                    std::string_view cursor, FeedPage page) {
  ASSIGN_OR_RETURN(const CursorPosition position, ParseCursor(CursorKind::kFeed, epoch, cursor));
  std::vector<FeedEntry> entries;
  uint64_t next = std::max<uint64_t>(position.number, 1);
  const auto add = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    if (keys::NumberIn(key) != next) return Damaged("group {} of the feed is missing", next);
    RETURN_IF_ERROR(AddFeedEntries(view, epoch, next++, value, position, page, entries));
    return entries.size() < page.limit;
  };
  absl::Status status = view.Scan(keys::FeedFrom(next), add);
  if (entries.empty() && !status.ok()) return status;  // Otherwise the next page starts with it.
  if (next == position.number && status.ok()) return CursorRewound();
  return entries;
}

}  // namespace

absl::StatusOr<std::optional<Tip>> ReadTip(const View& view, std::string_view id) {
  ASSIGN_OR_RETURN(const std::optional<Ordinal> match, FindOrdinal(view, id));
  if (!match) return std::nullopt;
  absl::StatusOr<MatchHead> head = GetHead(view, *match);
  if (!head.ok()) return PrunedOr(view, id, *match, head.status());

  Tip tip{{}, *match, *std::move(head)};
  if (const uint32_t blocks = tip.head.blocks(); blocks > 0) {
    const absl::StatusOr<Block> last = GetBlock(view, *match, blocks - 1, blocks);
    if (!last.ok()) return InMatch(id, last.status());
    tip.events = last->events.back().sequence;
    tip.turns = last->events.back().turn;
  }
  return tip;
}

absl::StatusOr<Ordinal> ReadLastOrdinal(const View& view) {
  ASSIGN_OR_RETURN(Ordinal last, view.LastNumber(keys::MatchesFrom(1)));
  for (;; ++last) {
    ASSIGN_OR_RETURN(const std::optional<std::string> head, view.Get(keys::Head(last + 1)));
    if (!head) return last;
  }
}

absl::StatusOr<StoredMatch> Reader::GetMatch(std::string_view id) const {
  const View view(source_);
  view.Freeze();  // The summary must belong to the count of events.
  ASSIGN_OR_RETURN(const Ordinal match, GetOrdinal(view, id));
  absl::StatusOr<MatchEntry> entry = GetEntry(view, match);
  if (!entry.ok()) return InMatch(id, entry.status());
  if (entry->id() != id) return InMatch(id, Damaged("its id leads to another match"));
  if (entry->removed()) return MatchPruned(id);
  return ToStoredMatch(view, epoch_, match, *std::move(entry));
}

absl::Status Reader::CheckId(const StoredMatch& listed) const {
  ASSIGN_OR_RETURN(const std::optional<Ordinal> match, FindOrdinal(View(source_), listed.id));
  return match == listed.number ? absl::OkStatus() : Damaged("its id no longer leads to it");
}

absl::StatusOr<std::vector<StoredMatch>> Reader::ListMatches(std::string_view cursor,
                                                             size_t limit) const {
  const View view(source_);
  ASSIGN_OR_RETURN(const CursorPosition position, ParseListCursor(view, epoch_, cursor));
  std::vector<StoredMatch> matches;
  if (limit == 0) return matches;

  view.Freeze();
  if (limit >= kFewestToWalk) view.BeginWalk();
  size_t bytes = 0;
  Ordinal next = position.number + 1;
  const auto add_next = [&](MatchEntry entry) -> absl::StatusOr<bool> {
    const Ordinal number = next++;
    if (entry.removed()) return true;
    ASSIGN_OR_RETURN(StoredMatch match, ToStoredMatch(view, epoch_, number, std::move(entry)));
    bytes += BytesOf(match);
    matches.push_back(std::move(match));
    return matches.size() < limit && bytes < kPageBytes;
  };
  const auto add = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    for (bool more = true; more;) {
      if (next > keys::NumberIn(key)) return true;
      MatchEntry entry;
      if (next < keys::NumberIn(key) || !Parse(value, entry)) {
        ASSIGN_OR_RETURN(entry, GetEntryOrStandIn(view, next));
      }
      ASSIGN_OR_RETURN(more, add_next(std::move(entry)));
    }
    return false;
  };
  const absl::Status status = view.Scan(keys::MatchesFrom(next), add);
  if (!matches.empty()) return matches;  // The next page starts with any failure.
  RETURN_IF_ERROR(status);
  // No later entry shows the gap where the newest matches have lost theirs.
  ASSIGN_OR_RETURN(const Ordinal last, ReadLastOrdinal(view));
  return CollectMatches(
      view, epoch_, [&] { return next <= last ? std::optional(next++) : std::nullopt; }, limit);
}

absl::StatusOr<std::vector<StoredMatch>> Reader::ListNewestMatches(std::string_view cursor,
                                                                   size_t limit) const {
  const View view(source_);
  ASSIGN_OR_RETURN(const CursorPosition position, ParseListCursor(view, epoch_, cursor));
  view.Freeze();
  ASSIGN_OR_RETURN(Ordinal next, ReadLastOrdinal(view));
  if (position.number > 0) next = std::min(next, position.number - 1);
  return CollectMatches(
      view, epoch_, [&] { return next > 0 ? std::optional(next--) : std::nullopt; }, limit);
}

absl::StatusOr<std::vector<StoredMatch>> Reader::GetMatches(
    std::span<const Ordinal> numbers) const {
  const View view(source_);
  view.Freeze();
  ASSIGN_OR_RETURN(const Ordinal last, ReadLastOrdinal(view));
  if (numbers.size() >= kFewestToWalk && numbers.back() - numbers.front() == numbers.size() - 1) {
    view.BeginWalk();
  }
  auto at = numbers.begin();
  const auto next = [&] {
    at = std::find_if(at, numbers.end(), [last](Ordinal n) { return n > 0 && n <= last; });
    return at == numbers.end() ? std::nullopt : std::optional(*at++);
  };
  return CollectMatches(view, epoch_, next, numbers.size());
}

absl::StatusOr<std::vector<std::string>> Reader::ListRemoved(std::string_view after,
                                                             size_t limit) const {
  const View view(source_);
  Ordinal last = 0;
  if (!after.empty()) {
    ASSIGN_OR_RETURN(last, GetOrdinal(view, after));
  }
  std::vector<std::string> ids;
  const auto add = [&](std::string_view /*key*/, std::string_view value) -> absl::StatusOr<bool> {
    if (ids.size() == limit) return false;
    MatchEntry entry;
    if (Parse(value, entry) && entry.removed()) ids.push_back(entry.id());
    return true;
  };
  RETURN_IF_ERROR(view.Scan(keys::MatchesFrom(last + 1), add));
  return ids;
}

absl::StatusOr<std::vector<Block>> Reader::ReadBlocks(std::string_view id, uint32_t first,
                                                      uint32_t limit) const {
  const View view(source_);
  ASSIGN_OR_RETURN(const Ordinal match, GetOrdinal(view, id));
  const absl::StatusOr<MatchHead> head = GetHead(view, match);
  if (!head.ok()) return PrunedOr(view, id, match, head.status());

  std::vector<Block> blocks;
  size_t bytes = 0;
  for (uint32_t index = first;
       index < head->blocks() && blocks.size() < limit && bytes < kPageBytes; ++index) {
    absl::StatusOr<Block> block = GetBlock(view, match, index, head->blocks());
    if (!block.ok()) {
      if (blocks.empty()) return PrunedOr(view, id, match, block.status());
      break;
    }
    bytes += BytesOf(*block);
    blocks.push_back(*std::move(block));
  }
  return blocks;
}

absl::StatusOr<std::vector<FeedEntry>> Reader::ReadFeed(std::string_view cursor,
                                                        size_t limit) const {
  return ReadFeedPage(View(source_), epoch_, cursor, {.limit = limit});
}

absl::StatusOr<std::vector<FeedEntry>> Reader::SkimFeed(std::string_view cursor,
                                                        size_t limit) const {
  return ReadFeedPage(View(source_), epoch_, cursor, {.limit = limit, .skim = true});
}

absl::StatusOr<std::string> Reader::FeedEnd() const {
  const View view(source_);
  ASSIGN_OR_RETURN(const uint64_t group, view.LastNumber(keys::FeedFrom(1)));
  if (group == 0) return "";
  ASSIGN_OR_RETURN(const auto bytes, view.Get(keys::Feed(group)));
  ASSIGN_OR_RETURN(const FeedGroup columns, ParseFeedGroup(group, bytes.value_or("")));
  const uint32_t entries = columns.sizes_size();
  return FormatCursor(CursorKind::kFeed, epoch_, {group, entries, columns.nonce()});
}

absl::StatusOr<std::optional<std::string>> Reader::Get(Table table, std::string_view key) const {
  return View(source_).Get(keys::Row(table, key));
}

absl::StatusOr<std::vector<Row>> Reader::Scan(Table table, std::string_view begin,
                                              std::string_view end, size_t limit) const {
  const View view(source_);
  std::vector<Row> rows;
  if (limit == 0) return rows;
  const size_t prefix_size = keys::Row(table, "").size();
  const auto add = [&](std::string_view key, std::string_view value) {
    rows.push_back({table, std::string(key.substr(prefix_size)), std::string(value)});
    return rows.size() < limit;
  };
  RETURN_IF_ERROR(view.Scan(keys::Rows(table, begin, end), add));
  return rows;
}

}  // namespace scoresheet::rocks
