#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/registry.h"
#include "engine/core/terms.h"
#include "scoresheet/storage/v1/match.pb.h"
#include "services/matches/identities.h"
#include "services/store/store.h"

namespace scoresheet {

// A stored match, as it stood when it was read.
struct MatchRecord {
  std::string id;
  storage::v1::MatchHeader header;
  storage::v1::MatchSummary summary;
  uint32_t events = 0;
  uint32_t turns = 0;
  MatchBlocks blocks;  // Never those of an open match, which may go on.

  // Only `MatchRepository::Find` and `MatchRepository::Read` look these up.
  std::string seed_shared_with;  // An open challenge or, once it ends, match with its seed.
  bool ancestors_ended = false;  // Of a finished fork.
  bool challenge_open = false;   // Of a run, or a fork of one, finished or not.

  static absl::StatusOr<MatchRecord> Parse(const StoredMatch& stored);

  bool finished() const { return summary.has_outcome(); }

  // A fork shares its parent's seed and moves, so its own end is not enough.
  bool play_is_over() const { return finished() && (!header.has_parent() || ancestors_ended); }

  // Whether its secrets could still help somebody to win, here or in another match.
  bool secrets_in_play() const { return !play_is_over() || !seed_shared_with.empty(); }

  // Whether its secrets may be shown to anyone.
  bool revealed() const { return header.reveal() && !secrets_in_play(); }

  // Whether it is played through this server, and was not brought in.
  bool witnessed() const {
    return header.origin() == v1::ORIGIN_LIVE ||
           (header.origin() == v1::ORIGIN_FORKED && !header.parent().imported());
  }

  // The chain's first value, computed afresh from the id and the header.
  Bytes32 ComputeChainStart() const;

  // Its terms, given the rules that its header names.
  absl::StatusOr<Terms> TermsUnder(const Ruleset& rules) const;
};

// As Store::ReadBlocks, but from the blocks that came with the match, if any did.
absl::StatusOr<std::vector<Block>> ReadBlocks(const Store& store, std::string_view match,
                                              const MatchBlocks& in_hand, uint32_t first,
                                              uint32_t limit);

// A match's first events. Their count alone could name others, after a restore or a failover.
struct LogPosition {
  uint32_t events = 0;
  Bytes32 chain{};  // The value after them.
};

struct MatchCaches;

// The store, read as matches. It is a cheap handle, and thread-safe. Copies share their caches.
class MatchRepository {
 public:
  MatchRepository(Store& store, const Registry& registry);

  // A move copies too, so that no handle is left without its caches.
  MatchRepository(const MatchRepository&) = default;
  MatchRepository& operator=(const MatchRepository&) = default;

  Store& store() const { return *store_; }
  const Registry& registry() const { return *registry_; }
  MatchCaches& caches() const { return *caches_; }

  absl::StatusOr<MatchRecord> Find(std::string_view id) const;
  absl::StatusOr<MatchRecord> Read(const StoredMatch& stored) const;

  // Those of the matches that this one is forked from that are still open.
  absl::StatusOr<std::vector<std::string>> OpenAncestors(const MatchRecord& match) const;

  absl::StatusOr<Terms> TermsOf(const MatchRecord& match) const;
  absl::StatusOr<Identities> IdentitiesOf(const MatchRecord& match) const;

  // Fails if the filter is malformed or names unknown rules, which would otherwise just find
  // nothing.
  absl::Status CheckFilter(const v1::MatchFilter& filter) const;
  absl::StatusOr<bool> Passes(const MatchRecord& match, const v1::MatchFilter& filter) const;

  // The event with this sequence, which the match must have reached.
  absl::StatusOr<Event> EventAt(const MatchRecord& match, uint32_t sequence) const;

  // The chain's value after so many events.
  absl::StatusOr<Bytes32> ChainAfter(const MatchRecord& match, uint32_t events) const;

  // Whether the stored match starts with those events.
  absl::StatusOr<bool> StartsWith(const MatchRecord& match, const LogPosition& position) const;

  // The event to which `sender` gave this number, which it must have used.
  absl::StatusOr<Event> FindSent(const MatchRecord& match, Sender sender, Seat seat,
                                 uint32_t number) const;

 private:
  absl::StatusOr<Block> BlockAt(const MatchRecord& match, uint32_t index) const;

  Store* store_;
  const Registry* registry_;
  std::shared_ptr<MatchCaches> caches_;
};

// Reads a match's events in order, a few blocks at a time.
class EventReader {
 public:
  EventReader(const Store& store, const MatchRecord& match, uint32_t after)
      : store_(&store), match_(match.id), in_hand_(match.blocks), read_(after) {}

  // The next event, valid until the next call. The caller knows that the match has reached `until`,
  // and wants no more than that for now.
  absl::StatusOr<const Event*> Next(uint32_t until);

  // Frees what was read ahead, before a wait.
  void Trim() { blocks_.clear(); }

 private:
  const Event* Buffered(uint32_t sequence) const;

  const Store* store_;
  std::string match_;
  MatchBlocks in_hand_;
  uint32_t read_;
  uint32_t first_block_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace scoresheet
