#include "services/matches/repository.h"

#include <algorithm>

#include "engine/core/chain.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/requester.h"
#include "services/matches/caches.h"
#include "services/matches/challenges/challenge.h"
#include "services/matches/filter.h"
#include "services/matches/open_seeds.h"
#include "services/store/block_codec.h"

namespace scoresheet {
namespace {

absl::Status MissingEvent(std::string_view match, uint32_t sequence) {
  return Damaged("event {} of match {} is missing", sequence, Quote(match));
}

// A challenge comes before a match, since it withholds more. An open match has its own secrets in
// play, so for that only a challenge matters.
absl::StatusOr<std::string> FindSeedHolder(Store& store, const MatchRecord& match) {
  std::string holder;
  if (match.finished()) {
    ASSIGN_OR_RETURN(holder, FindOpenMatchWithSeed(store, SeedKey(match)));
    if (holder.empty() || IsChallenge(holder)) return holder;
  }
  if (match.header.seed_source() == v1::SEED_SOURCE_SERVER) return holder;
  ASSIGN_OR_RETURN(const std::string challenge, FindOpenChallengeWithSeed(store, SeedKey(match)));
  return challenge.empty() ? holder : challenge;
}

}  // namespace

absl::StatusOr<MatchRecord> MatchRecord::Parse(const StoredMatch& stored) {
  RETURN_IF_ERROR(stored.damage);
  MatchRecord match{.id = stored.id, .events = stored.events, .turns = stored.turns};
  if (!match.header.ParseFromString(stored.header) ||
      !match.summary.ParseFromString(stored.summary) || !ToBytes32(match.header.seed()) ||
      !ToBytes32(match.header.chain_start()) || match.header.seats() > limits::kSeats) {
    return Damaged("the header of match {} does not decode", Quote(stored.id));
  }
  if (match.finished()) match.blocks = stored.blocks;
  return match;
}

absl::StatusOr<std::vector<Block>> ReadBlocks(const Store& store, std::string_view match,
                                              const MatchBlocks& in_hand, uint32_t first,
                                              uint32_t limit) {
  std::vector<Block> blocks;
  for (uint32_t i = first; in_hand != nullptr && i < in_hand->size() && i - first < limit; ++i) {
    const uint32_t start = i * kBlockEvents + 1;
    const bool full = i + 1 < in_hand->size();
    auto block = DecodeStoredBlock((*in_hand)[i], start, full ? start + kBlockEvents - 1 : start);
    if (!block.ok()) break;  // The store names the damage.
    blocks.push_back(*std::move(block));
  }
  if (blocks.empty()) return store.ReadBlocks(match, first, limit);
  return blocks;
}

Bytes32 MatchRecord::ComputeChainStart() const {
  ByteWriter record;
  record(id, header.game(), header.version(), header.sandbox(), header.seats(), header.setup(),
         header.profile(), header.swaps(), header.solo(), header.origin(), header.seed_source(),
         header.created_at_ms(), SeedCommitment(header.salt(), header.seed()),
         header.identities_hash());
  if (header.has_parent()) record(CanonicalBytes(header.parent()));
  // Fields after format 1 are named, and hashed only when set.
  if (header.has_started_at_ms()) record(std::string("started_at"), header.started_at_ms());
  if (!header.challenge().empty()) record(std::string("challenge"), header.challenge());
  record.Fixed64(header.start_digest());
  return StartChain(header.salt(), record.bytes());
}

absl::StatusOr<Terms> MatchRecord::TermsUnder(const Ruleset& rules) const {
  if (header.sandbox() != rules.info().sandbox) {
    return Damaged("match {} was played in sandbox {}, but its rules are stored for sandbox {}",
                   Quote(id), header.sandbox(), rules.info().sandbox);
  }
  if (header.seats() < rules.info().min_seats || header.seats() > rules.info().max_seats) {
    return Damaged("match {} has a number of seats that its game does not", Quote(id));
  }
  Terms terms{
      &rules,         header.seats(), header.setup(), header.profile(), *ToBytes32(header.seed()),
      header.swaps(), header.solo()};
  if (header.has_started_at_ms()) terms.start_ms = header.started_at_ms();
  for (const v1::Resumption& resumption : header.parent().resumptions()) {
    terms.resumptions.push_back({resumption.after(), resumption.at_ms()});
  }
  return terms;
}

MatchRepository::MatchRepository(Store& store, const Registry& registry)
    : store_(&store), registry_(&registry), caches_(std::make_shared<MatchCaches>()) {}

absl::StatusOr<MatchRecord> MatchRepository::Find(std::string_view id) const {
  if (id.empty()) return Invalid("match: an id is required");
  ASSIGN_OR_RETURN(const StoredMatch stored, store_->GetMatch(id));
  return Read(stored);
}

absl::StatusOr<MatchRecord> MatchRepository::Read(const StoredMatch& stored) const {
  ASSIGN_OR_RETURN(MatchRecord match, MatchRecord::Parse(stored));
  if (!match.header.challenge().empty()) {
    const Row open = OpenChallengeRow(match.header.challenge());
    ASSIGN_OR_RETURN(const auto value, store_->Get(open.table, open.key));
    match.challenge_open = value.has_value();
  }
  ASSIGN_OR_RETURN(match.seed_shared_with, FindSeedHolder(*store_, match));
  if (match.finished() && match.header.has_parent()) {
    // An ancestor that cannot be read keeps the secrets in, and does not fail this match's reads.
    const absl::StatusOr<std::vector<std::string>> open = OpenAncestors(match);
    match.ancestors_ended = open.ok() && open->empty();
  }
  return match;
}

absl::StatusOr<std::vector<std::string>> MatchRepository::OpenAncestors(
    const MatchRecord& match) const {
  std::vector<std::string> open;
  for (const std::string& id : match.header.parent().open_ancestors()) {
    const absl::StatusOr<StoredMatch> stored = store_->GetMatch(id);
    if (absl::IsNotFound(stored.status())) continue;  // Pruned, so nobody plays it any more.
    RETURN_IF_ERROR(stored.status());
    ASSIGN_OR_RETURN(const MatchRecord ancestor, MatchRecord::Parse(*stored));
    if (!ancestor.finished()) open.push_back(id);
  }
  return open;
}

absl::StatusOr<Terms> MatchRepository::TermsOf(const MatchRecord& match) const {
  ASSIGN_OR_RETURN(const Ruleset* rules,
                   registry_->Find(match.header.game(), match.header.version()));
  return match.TermsUnder(*rules);
}

absl::StatusOr<Identities> MatchRepository::IdentitiesOf(const MatchRecord& match) const {
  Identities identities;
  if (match.header.identities_hash().empty()) return identities;
  ASSIGN_OR_RETURN(const auto bytes, store_->Get(Table::kIdentities, match.id));
  if (!bytes && IsPruned(store_->GetMatch(match.id).status())) return MatchPruned(match.id);
  if (!bytes || !identities.ParseFromString(*bytes)) {
    return Damaged("the players and labels of match {} are missing", Quote(match.id));
  }
  return identities;
}

absl::Status MatchRepository::CheckFilter(const v1::MatchFilter& filter) const {
  RETURN_IF_ERROR(CheckFilterFields(filter));
  if (filter.game().empty()) return absl::OkStatus();
  return registry_->Find(filter.game(), filter.version()).status();
}

absl::StatusOr<bool> MatchRepository::Passes(const MatchRecord& match,
                                             const v1::MatchFilter& filter) const {
  if (!PassFilter(match.header, match.summary, filter)) return false;
  if (filter.player().empty() && filter.labels().empty()) return true;
  const absl::StatusOr<Identities> identities = IdentitiesOf(match);
  if (IsPruned(identities.status())) return false;
  RETURN_IF_ERROR(identities.status());
  return PassFilter(*identities, filter);
}

absl::StatusOr<Event> MatchRepository::EventAt(const MatchRecord& match, uint32_t sequence) const {
  EventReader reader(*store_, match, sequence - 1);
  ASSIGN_OR_RETURN(const Event* event, reader.Next(sequence));
  return *event;
}

absl::StatusOr<Bytes32> MatchRepository::ChainAfter(const MatchRecord& match,
                                                    uint32_t events) const {
  if (events == 0) return *ToBytes32(match.header.chain_start());
  ASSIGN_OR_RETURN(const Block block, BlockAt(match, BlockOf(events)));
  if (block.events.back().sequence == events) return block.chain;
  if (block.events.back().sequence < events) return MissingEvent(match.id, events);

  Bytes32 chain = *ToBytes32(match.header.chain_start());
  if (BlockOf(events) > 0) {
    ASSIGN_OR_RETURN(const Block before, BlockAt(match, BlockOf(events) - 1));
    chain = before.chain;
  }
  for (const Event& event : block.events) {
    if (event.sequence <= events) chain = ExtendChain(chain, event);
  }
  return chain;
}

absl::StatusOr<bool> MatchRepository::StartsWith(const MatchRecord& match,
                                                 const LogPosition& position) const {
  if (position.events > match.events) return false;
  ASSIGN_OR_RETURN(const Bytes32 chain, ChainAfter(match, position.events));
  return chain == position.chain;
}

absl::StatusOr<Event> MatchRepository::FindSent(const MatchRecord& match, Sender sender, Seat seat,
                                                uint32_t number) const {
  // From the end, because a retry is nearly always of something recent.
  for (uint32_t index = BlockOf(match.events) + 1; index-- > 0;) {
    ASSIGN_OR_RETURN(const Block block, BlockAt(match, index));
    for (const Event& event : block.events) {
      const bool same_seat = sender != Sender::kSeat || event.seat == seat;
      if (event.sender == sender && same_seat && event.number == number) return event;
    }
  }
  return Damaged("match {} has lost its sender's event number {}", Quote(match.id), number);
}

absl::StatusOr<Block> MatchRepository::BlockAt(const MatchRecord& match, uint32_t index) const {
  ASSIGN_OR_RETURN(std::vector<Block> blocks,
                   ReadBlocks(*store_, match.id, match.blocks, index, 1));
  if (blocks.empty()) return MissingEvent(match.id, index * kBlockEvents + 1);
  return std::move(blocks.front());
}

absl::StatusOr<const Event*> EventReader::Next(uint32_t until) {
  constexpr uint32_t kBlocksAhead = 16;
  RETURN_IF_ERROR(CheckCancelled());  // Every fold reads through here.
  const uint32_t sequence = read_ + 1;
  if (Buffered(sequence) == nullptr) {
    first_block_ = BlockOf(sequence);
    const uint32_t wanted = BlockOf(std::max(sequence, until)) - first_block_ + 1;
    ASSIGN_OR_RETURN(blocks_, ReadBlocks(*store_, match_, in_hand_, first_block_,
                                         std::min(wanted, kBlocksAhead)));
  }
  const Event* event = Buffered(sequence);
  if (event == nullptr) return MissingEvent(match_, sequence);
  ++read_;
  return event;
}

const Event* EventReader::Buffered(uint32_t sequence) const {
  const size_t block = BlockOf(sequence) - first_block_;
  const size_t offset = (sequence - 1) % kBlockEvents;
  if (block >= blocks_.size() || offset >= blocks_[block].events.size()) return nullptr;
  return &blocks_[block].events[offset];
}

}  // namespace scoresheet
