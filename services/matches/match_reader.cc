#include "services/matches/match_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

constexpr size_t kCursorHashBytes = 8;

absl::Status MatchRewound(std::string_view id) {
  return Refuse(v1::REASON_INVALID_CURSOR,
                "match {} does not start with the events that were read: a restore or a failover "
                "has rewound it, or the cursor is another match's; read it again from the start",
                Quote(id));
}

absl::StatusOr<MatchRecord> FindAgain(const MatchRepository& repository, std::string_view id,
                                      uint32_t events_read) {
  absl::StatusOr<MatchRecord> match = repository.Find(id);
  const bool lost = match.ok() ? match->events < events_read
                               : ReasonOf(match.status()) == v1::REASON_UNKNOWN_MATCH;
  if (lost) return MatchRewound(id);
  return match;
}

}  // namespace

MatchReader::MatchReader(const MatchRepository& repository, MatchRecord match, LogPosition position)
    : repository_(repository),
      position_(position),
      near_end_(position.events > 0 && match.events - position.events <= kBlockEvents),
      tail_{std::move(match)} {}

absl::StatusOr<MatchReader> MatchReader::Open(const MatchRepository& repository,
                                              std::string_view id, std::string_view cursor,
                                              uint32_t after) {
  if (!cursor.empty()) {
    ASSIGN_OR_RETURN(const Cursor parsed, Cursor::Parse(cursor));
    after = parsed.done;
  }
  ASSIGN_OR_RETURN(MatchRecord match,
                   cursor.empty() ? repository.Find(id) : FindAgain(repository, id, after));
  RETURN_IF_ERROR(CheckHasEvents(match, after));
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(match, after));
  MatchReader reader(repository, std::move(match), {after, chain});
  if (!cursor.empty() && reader.cursor() != cursor) return MatchRewound(id);
  return reader;
}

std::string MatchReader::cursor() const {
  // The chain itself would help to guess hidden events.
  const Bytes32 hash = ReceiptHash(position_.chain);
  const std::string prefix(AsBytes(hash).substr(0, kCursorHashBytes));
  return Cursor{absl::BytesToHexString(prefix), position_.events}.ToText();
}

bool MatchReader::IsCursor(std::string_view text) {
  const absl::StatusOr<Cursor> cursor = Cursor::Parse(text);
  return cursor.ok() && cursor->store.size() == 2 * kCursorHashBytes &&
         cursor->store.find('-') == std::string::npos;
}

absl::Status MatchReader::Refresh(uint64_t notification) {
  near_end_ = near_end_ || at_end();
  if (!shares() || notification == 0) return ReadTail();
  const auto read = [this]() -> absl::StatusOr<MatchTail> {
    RETURN_IF_ERROR(ReadTail());
    return tail_;
  };
  const std::string key = Encode(position_.chain, notification);
  ASSIGN_OR_RETURN(const auto tail, repository_.caches().tails.FindOrMake(key, read));
  tail_ = *tail;
  return absl::OkStatus();
}

absl::Status MatchReader::ReadTail() {
  ASSIGN_OR_RETURN(tail_.match, FindAgain(repository_, match().id, position_.events));
  Trim();
  return at_end() ? CheckNotRewound() : ReadAhead();
}

absl::Status MatchReader::CheckNotRewound() const {
  ASSIGN_OR_RETURN(const bool stored, repository_.StartsWith(match(), position_));
  return stored ? absl::OkStatus() : MatchRewound(match().id);
}

absl::Status MatchReader::ReadAhead() {
  constexpr uint32_t kBlocksAhead = 16;
  const uint32_t first = BlockOf(position_.events + 1);
  const uint32_t wanted = std::min(BlockOf(match().events) - first + 1, kBlocksAhead);
  ASSIGN_OR_RETURN(auto blocks,
                   ReadBlocks(repository_.store(), match().id, match().blocks, first, wanted));
  std::vector<ChainedEvent>& ahead = tail_.events;
  Bytes32 chain = position_.chain;
  for (Block& block : blocks) {
    for (Event& event : block.events) {
      if (event.sequence <= position_.events) continue;
      chain = ExtendChain(chain, event);
      ahead.push_back({std::move(event), chain});
    }
    if (ahead.empty() || chain == block.chain) continue;
    RETURN_IF_ERROR(CheckNotRewound());
    // The block is damaged. Its digests say how far it can be read, and nobody else gets that.
    tail_.sound = false;
    chain = block.chain;
    ahead.back().chain = chain;
  }
  std::ranges::reverse(ahead);
  if (!ahead.empty()) return absl::OkStatus();
  return Damaged("event {} of match {} is missing", position_.events + 1, Quote(match().id));
}

absl::Status MatchReader::Start(std::vector<Effect>* effects) {
  ASSIGN_OR_RETURN(Playback start, Playback::FromStart(repository_, match(), effects));
  fold_ = std::move(start).TakeFold();
  return absl::OkStatus();
}

void MatchReader::Trim() {
  tail_.events = std::vector<ChainedEvent>();
  DropStaleFold();
}

void MatchReader::DropStaleFold() {
  if (std::exchange(unfolded_, nullptr)) fold_.reset();
}

absl::StatusOr<const Fold*> MatchReader::State() {
  // Only a match's last few states are in memory. For another, one step is cheaper than a seek.
  if (unfolded_ && fold_ && !repository_.caches().FindState(match().id, position_.chain)) {
    RETURN_IF_ERROR(ReplayEvent(match().id, unfolded_->event, *fold_, nullptr));
    unfolded_ = nullptr;
  }
  DropStaleFold();
  if (!fold_) {
    ASSIGN_OR_RETURN(Playback sought,
                     Playback::AfterEvents(repository_, match(), position_.events));
    fold_ = std::move(sought).TakeFold();
  }
  return &*fold_;
}

absl::StatusOr<std::shared_ptr<const Step>> MatchReader::Next(bool bare) {
  RETURN_IF_ERROR(CheckCancelled());
  if (tail_.events.empty()) RETURN_IF_ERROR(ReadAhead());
  ChainedEvent next = std::move(tail_.events.back());
  tail_.events.pop_back();

  std::shared_ptr<const Step> step;
  if (shares()) {
    const auto fold = [&] { return FoldEvent(next, /*bare=*/false); };
    ASSIGN_OR_RETURN(step,
                     repository_.caches().steps.FindOrMake(std::string(AsBytes(next.chain)), fold));
  } else {
    ASSIGN_OR_RETURN(Step own, FoldEvent(next, bare));
    step = std::make_shared<const Step>(std::move(own));
  }
  position_ = {step->event.sequence, next.chain};
  DropStaleFold();
  if (fold_ && fold_->tally().events() != position_.events) unfolded_ = step;
  return step;
}

absl::StatusOr<Step> MatchReader::FoldEvent(ChainedEvent& next, bool bare) {
  RETURN_IF_ERROR(State().status());
  Step step{.event = std::move(next.event)};
  if (!bare) step.description = DescribeInFull(*fold_, step.event);
  RETURN_IF_ERROR(ReplayEvent(match().id, step.event, *fold_, bare ? nullptr : &step.effects));
  step.proposals = fold_->swaps().proposals();
  if (shares()) repository_.caches().AddState(match().id, *fold_, next.chain);
  return step;
}

}  // namespace scoresheet
