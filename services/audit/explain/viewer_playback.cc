#include "services/audit/explain/viewer_playback.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/core/status.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

struct Phrase {
  std::string_view kind;
  std::string_view words;  // {0} is the source, {1} the target and {2} the value.
};

constexpr std::array kPhrases = {
    Phrase{"roll", "{0} rolls {2}"},
    Phrase{"damage", "{0} deals {2} damage to {1}"},
    Phrase{"heal", "{0} heals {1} by {2}"},
    Phrase{"death", "{1} falls to {0}"},
    Phrase{effect_kind::kRelic, "{0} acts on {1}, for {2}"},
    Phrase{effect_kind::kRelicBlocked, "{0} does not act on {1}"},
    Phrase{effect_kind::kOffered, "{1} is offered {0}"},
    Phrase{effect_kind::kGained, "{1} gains {0}"},
    Phrase{effect_kind::kLost, "{1} loses {0}"},
};

std::string GenericClause(const Effect& effect) {
  const std::string value =
      effect.fractional_value ? fmt::to_string(effect.Value()) : fmt::to_string(effect.value);
  const auto phrase = std::ranges::find(kPhrases, effect.kind, &Phrase::kind);
  if (phrase != kPhrases.end() && !effect.source.empty() && !effect.target.empty()) {
    return fmt::format(fmt::runtime(phrase->words), effect.source, effect.target, value);
  }
  std::string clause = effect.kind;
  if (effect.Value() != 0) clause += " of " + value;
  if (!effect.source.empty()) clause += " by " + effect.source;
  if (!effect.target.empty()) clause += " on " + effect.target;
  return clause;
}

std::string GenericSentence(const Effect& effect) {
  std::vector<std::string> details;
  details.reserve(effect.details.size());
  for (const Detail& detail : effect.details) {
    const auto say = [&](const auto& value) { return fmt::format("{}: {}", detail.name, value); };
    details.push_back(std::visit(say, detail.value));
  }
  if (details.empty()) return GenericClause(effect) + ".";
  return fmt::format("{} ({}).", GenericClause(effect), fmt::join(details, ", "));
}

}  // namespace

ViewerPlayback::ViewerPlayback(Playback playback, std::vector<Effect> effects, uint32_t events,
                               Viewer viewer)
    : playback_(std::move(playback)),
      effects_(std::move(effects)),
      events_(events),
      viewer_(viewer) {
  DropHiddenEffects();
}

absl::StatusOr<ViewerPlayback> ViewerPlayback::Start(const MatchRepository& repository,
                                                     const MatchRecord& match, Viewer viewer) {
  std::vector<Effect> effects;
  ASSIGN_OR_RETURN(Playback playback, Playback::FromStart(repository, match, &effects));
  return ViewerPlayback(std::move(playback), std::move(effects), match.events, viewer);
}

absl::StatusOr<ViewerPlayback> ViewerPlayback::AtTurn(const MatchRepository& repository,
                                                      const MatchRecord& match, Viewer viewer,
                                                      uint32_t turn) {
  ASSIGN_OR_RETURN(Playback playback, Playback::AtTurn(repository, match, turn));
  return ViewerPlayback(std::move(playback), {}, match.events, viewer);
}

absl::Status ViewerPlayback::Step() {
  effects_.clear();
  const absl::StatusOr<const Event*> event = playback_.Advance(events_, &effects_);
  if (event.ok()) actor_ = IsTimer((*event)->kind) ? std::nullopt : std::optional((*event)->seat);
  DropHiddenEffects();
  return event.status();
}

void ViewerPlayback::DropHiddenEffects() {
  std::erase_if(effects_, [this](const Effect& e) { return !e.audience.Includes(viewer_); });
}

v1::Effect ViewerPlayback::Describe(const Effect& effect) const {
  v1::Effect shown = PresentEffect(fold().ruleset(), effect);
  if (!effect.text.empty()) return shown;
  if (shown.description() == effect.ToString()) shown.set_description(GenericSentence(effect));
  if (!shown.description().ends_with('.')) shown.mutable_description()->append(".");
  return shown;
}

}  // namespace scoresheet
