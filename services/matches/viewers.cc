#include "services/matches/viewers.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "engine/core/document.h"
#include "engine/core/status.h"
#include "engine/script/script.h"
#include "services/matches/caches.h"
#include "services/matches/open_seeds.h"
#include "services/matches/playback.h"

namespace scoresheet {
namespace {

bool IsUnnamed(const v1::Viewer& viewer) { return viewer.role_case() == v1::Viewer::ROLE_NOT_SET; }

// A script's fault counts as hiding.
bool SameForBoth(const Ruleset& rules, const auto& view) {
  const absl::StatusOr<MessagePtr> whole = view(Viewer::Auditor());
  const absl::StatusOr<MessagePtr> shown = view(Viewer::Spectator());
  if (!whole.ok() || !shown.ok() || *shown == nullptr) return false;
  if (CanonicalBytes(**whole) == CanonicalBytes(**shown)) return true;
  if (!IsDocument(**whole)) return false;
  const auto whole_json = ReadDocument(**whole);
  const auto shown_json = ReadDocument(**shown);
  return whole_json.ok() && shown_json.ok() && AlikeToScript(rules, *whole_json, *shown_json);
}

// Compares a spectator's view of the match with an auditor's, from so many events on.
absl::StatusOr<bool> HidesAnythingAfter(const MatchRepository& repository, const MatchRecord& match,
                                        uint32_t skipped) {
  ASSIGN_OR_RETURN(Playback playback, Playback::AfterEvents(repository, match, skipped));
  const Ruleset& rules = playback.fold().ruleset();
  while (SameForBoth(rules, [&](Viewer viewer) { return playback.fold().game().View(viewer); })) {
    const auto is_secret = [](const Timer& timer) { return !timer.audience.spectators; };
    if (std::ranges::any_of(playback.fold().clock().timers(), is_secret)) return true;
    if (playback.events() == match.events) return false;
    std::vector<Effect> effects;
    ASSIGN_OR_RETURN(const Event* event, playback.Advance(match.events, &effects));
    const auto action = [&](Viewer viewer) {
      return rules.ViewAction(event->seat, event->body, viewer);
    };
    if (event->kind == EventKind::kAction && !SameForBoth(rules, action)) return true;
    const auto is_public = [](const Effect& effect) { return effect.audience.spectators; };
    if (!std::ranges::all_of(effects, is_public)) return true;
  }
  return true;
}

// Unless the rules say that they hide nothing, the whole match is compared, each event once. One
// too long for that counts as hiding.
absl::StatusOr<bool> HidesAnything(const MatchRepository& repository, const MatchRecord& match) {
  constexpr uint32_t kEventsCompared = 256;
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(match));
  const RulesetInfo& info = terms.ruleset->info();
  if (info.perfect_information) return false;
  // A script has no way to declare its actions public.
  const bool public_actions = info.public_actions || info.sandbox != 0;
  if (!info.public_setup || !public_actions || match.events > kEventsCompared) return true;

  uint32_t skipped = 0;
  SharedCache<LogPosition>& without_secrets = repository.caches().without_secrets;
  if (const auto known = without_secrets.Find(match.id)) {
    ASSIGN_OR_RETURN(const bool stored, repository.StartsWith(match, *known));
    if (stored && known->events == match.events) return false;
    if (stored) skipped = known->events;
  }
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(match, match.events));
  ASSIGN_OR_RETURN(const bool hides, HidesAnythingAfter(repository, match, skipped));
  if (hides) return true;
  without_secrets.Update(match.id, [&](const auto*) { return LogPosition{match.events, chain}; });
  return false;
}

}  // namespace

const v1::Viewer& AuditorViewer() {
  static const auto* const kViewer = [] {
    auto* viewer = new v1::Viewer();
    viewer->mutable_auditor();
    return viewer;
  }();
  return *kViewer;
}

const v1::Viewer& SpectatorViewer() {
  static const auto* const kViewer = [] {
    auto* viewer = new v1::Viewer();
    viewer->mutable_spectator();
    viewer->set_as_played(true);
    return viewer;
  }();
  return *kViewer;
}

absl::StatusOr<Viewer> ReadViewer(const v1::Viewer& viewer, uint32_t seats) {
  if (viewer.has_spectator() || viewer.has_analyst()) return Viewer::Spectator();
  if (!viewer.has_seat()) return Viewer::Auditor();
  if (viewer.seat() < seats) return Viewer::InSeat(viewer.seat());
  return Invalid("viewer: there is no seat {}: this match has {}, from 0", viewer.seat(), seats);
}

bool SeesSecrets(const v1::Viewer& viewer, const MatchRecord& match) {
  if (viewer.has_auditor() || IsUnnamed(viewer)) return true;
  if (viewer.as_played()) return false;
  return viewer.has_analyst() ? !match.secrets_in_play() : match.revealed();
}

bool SeesSeed(const v1::Viewer& viewer, const MatchRecord& match) {
  return IsUnnamed(viewer) ? !match.secrets_in_play() : SeesSecrets(viewer, match);
}

bool IsUnlisted(const v1::Viewer& viewer, const MatchRecord& match) {
  // A run with a seed of its own is in the figures at once, so an analyst may read it too.
  if (viewer.has_analyst()) return IsSpoiler(match) && match.secrets_in_play();
  if (SeesPrivateLabels(viewer)) return false;
  return IsSpoiler(match) || (!match.header.parent().open_ancestors().empty() && !match.revealed());
}

absl::StatusOr<Viewer> ViewerOf(const MatchRepository& repository, const v1::Viewer& viewer,
                                const MatchRecord& match) {
  ASSIGN_OR_RETURN(const Viewer in_play, ReadViewer(viewer, match.header.seats()));
  if (IsUnnamed(viewer) && match.secrets_in_play()) {
    ASSIGN_OR_RETURN(const bool hides, HidesAnything(repository, match));
    if (hides) {
      return Invalid(
          R"(viewer: match {} has secrets that are still in play, so say whom this is for: )"
          R"({{"seat":N}}, {{"spectator":{{}}}} or, to see everything, {{"auditor":{{}}}})",
          Quote(match.id));
    }
  }
  return SeesSecrets(viewer, match) ? Viewer::Auditor() : in_play;
}

}  // namespace scoresheet
