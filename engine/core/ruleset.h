// What a game implements. A Ruleset is one version of its rules; a Game is one match in progress.
//
// Both are pure: no I/O, clock, floating point, unordered iteration or randomness but the
// context's. Whatever they are given must not make them overflow, throw or crash. Once released, a
// version never changes what it accepts, packs, fingerprints or emits; descriptions and drawings
// are free to improve.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/bytes.h"
#include "engine/core/context.h"
#include "engine/core/effect.h"
#include "engine/core/message.h"
#include "engine/core/random.h"
#include "engine/core/viewer.h"
#include "scoresheet/v1/event.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet {

// How the rules ended a match.
struct GameResult {
  std::vector<Seat> winners;  // None is a draw, or a loss in a one-seat game.
  std::string detail;         // The game's own name for it, such as "checkmate".

  // By seat, or empty. A rank of 1 is first, and seats may tie.
  std::vector<uint32_t> ranks;
  std::vector<double> scores;
  bool no_winner = false;  // Otherwise empty `winners` are those ranked 1.
};

// Used by one thread at a time. Seats passed in are always in range.
class Game {
 public:
  virtual ~Game() = default;

  // Turns an action message into the bytes that are stored, which `Ruleset::Unpack` reverses. Two
  // ways to say the same thing ("Nf3", "g1f3") must give the same bytes. By default,
  // CanonicalBytes.
  virtual absl::StatusOr<std::string> Resolve(Seat seat, const Message& action) const;

  // The reducer. It checks the action again, since the bytes may come from a damaged log. A refusal
  // leaves the state as it was, and depends only on what `seat` can see.
  virtual absl::Status Apply(Seat seat, std::string_view action, Context& context) = 0;

  // A timer is due. If this refuses, the timer is dropped.
  virtual absl::Status OnTimer(std::string_view name, Context& context);

  // With RulesetInfo::handles_leavers: the seat has RESIGNED, or the referee names it with TIMEOUT
  // or ABANDONED. The match goes on unless it now has a result. This may refuse, as `Apply` does.
  virtual absl::Status OnLeave(Seat seat, v1::EndReason reason, Context& context);

  // Plays on under another valid, whole profile. It is called right after a turn, before
  // `Result`. A refusal drops the swap and leaves the state as it was.
  virtual absl::Status Swap(const Message& profile, Context& context) = 0;

  // Empty while the match goes on.
  virtual std::optional<GameResult> Result() const = 0;

  // A snapshot holds all that has changed since the start. It is loaded into a game just started on
  // the same terms, with the profile then in force. Bytes that make no sense must fail `in`.
  virtual void Save(ByteWriter& out) const = 0;
  virtual void Load(ByteReader& in, const Message& profile) = 0;

  // What the digest is taken over, after every event. It must depend on all that `Save` writes and
  // a later turn may read.
  virtual void Fingerprint(ByteWriter& out) const { Save(out); }

  // What a patch preview compares: the fingerprint, less whatever only reflects the profile.
  virtual void Standing(ByteWriter& out) const { Fingerprint(out); }

  // The state message, without what `viewer` may not see. This and `LegalActions` fail only if
  // a script does.
  virtual absl::StatusOr<MessagePtr> View(Viewer viewer) const = 0;

  // Every action that `seat` may take now.
  virtual absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const = 0;

  // One line about an action, before it is applied or refused. It tells nothing that `seat` cannot
  // see.
  virtual std::string Describe(Seat seat, std::string_view action) const = 0;

  // Where the attributes of a piece or the like come from. By default there is no such thing.
  virtual absl::StatusOr<std::vector<v1::Attribute>> Inspect(std::string_view subject,
                                                             Viewer viewer) const;

  // What the turns played on this object have cost, in steps of a script. It decides how close
  // together snapshots lie, and nothing else. Compiled rules leave it at 0.
  virtual uint64_t Work() const { return 0; }
};

// Plays one seat of one match, knowing only what a player would.
class Bot {
 public:
  virtual ~Bot() = default;

  // Called before each choice, with what every player knows besides the view.
  virtual void Observe(uint32_t /*seats*/, uint32_t /*turn*/, int64_t /*now_ms*/) {}

  // Picks one of `legal`, which is not empty. `random` is the bot's own, not the match's.
  virtual size_t Choose(const Message& view, std::span<const MessagePtr> legal, Random& random) = 0;

  // Whether the last choice was made. Only a script's can fail.
  virtual absl::Status status() const { return absl::OkStatus(); }
};

struct RulesetInfo {
  std::string name;
  std::string version;
  std::string summary;
  uint32_t min_seats = 1;
  uint32_t max_seats = 1;
  uint32_t sandbox = 0;   // The version of the sandbox that a script runs in; 0 for other rules.
  bool log_only = false;  // It judges nothing, and its effects are those that actions report.

  // Whether everyone sees these before the match ends. If not, the setup is for auditors, and an
  // action is for its own seat.
  bool public_setup = false;
  bool public_actions = false;

  // Nothing at all is hidden, and no die is rolled after the start. The server takes this on trust.
  bool perfect_information = false;

  // The kind of effect that says that its target has died, or has been taken off the board.
  std::string death_kind = "death";

  // Prototypes of the game's messages, and its whole default profile.
  const Message* action = nullptr;
  const Message* setup = nullptr;
  const Message* state = nullptr;
  const Message* default_profile = nullptr;

  // Version 2 has time, timers, elimination and undo. In it, one of three or more seats may resign
  // only if the rules handle leavers.
  uint32_t api_version = 1;
  bool handles_leavers = false;  // Game::OnLeave takes the place of the built-in endings.
};

// Immutable and thread-safe. Profiles passed in are whole: their defaults are filled in.
class Ruleset {
 public:
  virtual ~Ruleset() = default;

  virtual const RulesetInfo& info() const = 0;

  // Every problem with `profile` for a match with this setup. Players read them, so they tell
  // nothing of a secret setup, and whatever is wrong with the setup itself is left to `Start`.
  virtual std::vector<v1::Problem> Validate(const Message& profile, const Message& setup) const = 0;

  // Turn 0, under a profile without errors. The game copies what it keeps of the two messages.
  virtual absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                                      uint32_t seats, Context& context) const = 0;

  // A game whose state `Load` is about to replace. By default, turn 0.
  virtual absl::StatusOr<std::unique_ptr<Game>> StartForLoad(const Message& setup,
                                                             const Message& profile, uint32_t seats,
                                                             Context& context) const {
    return Start(setup, profile, seats, context);
  }

  // The action message for stored bytes. It resolves to the same bytes where they first stood.
  virtual absl::StatusOr<MessagePtr> Unpack(std::string_view action) const;

  // What `viewer` may see of `seat`'s stored action before the match ends, or null for nothing.
  // By default it is all or nothing, as `public_actions` says.
  virtual absl::StatusOr<MessagePtr> ViewAction(Seat seat, std::string_view action,
                                                Viewer viewer) const;

  // One line about what `ViewAction` showed of another seat's action. By default, its JSON.
  virtual std::string DescribeSeen(Seat seat, const Message& action) const;

  // The game's relics and the like, described with their real numbers. `stacks` is 1 to 1,000.
  virtual std::vector<v1::CatalogueEntry> Catalogue(const Message& profile, uint32_t stacks) const;

  // One line about one of the game's effects that has no `text`.
  virtual std::string Describe(const Effect& effect) const;

  // A state message as plain text for a terminal, each line ended.
  virtual std::string Draw(const Message& view) const;

  // `random` may choose its style. By default it plays at random.
  virtual std::unique_ptr<Bot> NewBot(Seat seat, const Message& profile, Random& random) const;
};

}  // namespace scoresheet
