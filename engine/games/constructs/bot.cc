#include "engine/games/constructs/bot.h"

#include <algorithm>

namespace scoresheet::constructs {
namespace {

bool SameWorkshopAction(const v1::Action& one, const v1::Action& other) {
  return one.kind_case() == other.kind_case() &&
         one.SerializeAsString() == other.SerializeAsString();
}

class ClassBot final : public Bot {
 public:
  ClassBot(Seat seat, Profile profile, std::vector<Wish> wishes)
      : seat_(seat), profile_(std::move(profile)), wishes_(std::move(wishes)) {}

  size_t Choose(const Message& view, std::span<const MessagePtr> legal, Random& random) override {
    const auto& state = As<v1::State>(view);
    return state.phase() == v1::PHASE_WORKSHOP ? Craft(state, legal) : Fight(state, legal, random);
  }

 private:
  size_t Craft(const v1::State& state, std::span<const MessagePtr> legal) {
    if (std::exchange(planned_round_, state.round()) != state.round()) {
      plan_ = PlanWorkshop(state.teams(static_cast<int>(seat_)), wishes_, profile_);
    }
    // A swap may have made a step illegal since it was planned.
    while (!plan_.empty()) {
      const auto found = std::find_if(legal.begin(), legal.end(), [&](const MessagePtr& action) {
        return SameWorkshopAction(As<v1::Action>(*action), plan_.front());
      });
      plan_.pop_front();
      if (found != legal.end()) return found - legal.begin();
    }
    return legal.size() - 1;  // `ready` comes last.
  }

  // Some noise keeps it from being predictable, and lets weaker skills be used.
  size_t Fight(const v1::State& state, std::span<const MessagePtr> legal, Random& random) const {
    constexpr uint32_t kNoise = 80;
    const uint32_t caster = As<v1::Action>(*legal.front()).cast().construct();
    size_t best = 0;
    int64_t best_worth = INT64_MIN;
    for (size_t i = 0; i < legal.size(); ++i) {
      const v1::Cast& cast = As<v1::Action>(*legal[i]).cast();
      if (cast.construct() != caster) continue;
      const int64_t worth = WorthOfCast(state, cast, profile_) + random.Below("noise", kNoise);
      if (worth > best_worth) std::tie(best, best_worth) = std::pair(i, worth);
    }
    return best;
  }

  Seat seat_;
  Profile profile_;
  std::vector<Wish> wishes_;
  int32_t planned_round_ = 0;
  std::deque<v1::Action> plan_;
};

}  // namespace

std::unique_ptr<Bot> NewClassBot(Seat seat, Blend favourite, const Profile& profile,
                                 Random& random) {
  return std::make_unique<ClassBot>(seat, profile, DrawWishes(seat, favourite, profile, random));
}

}  // namespace scoresheet::constructs
