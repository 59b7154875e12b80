#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/totals.h"
#include "tools/cli/table_output.h"
#include "tools/client/follow.h"

namespace scoresheet::cli {
namespace {

// The details are one text, in JSON. As columns, or as an object, they would differ from row to
// row, and a reader that infers its schema from the first rows would fail at a later one.
Record EffectRecord(const v1::MatchEffect& found) {
  const v1::Effect& effect = found.effect();
  JsonLine details;
  for (const v1::Detail& detail : effect.details()) {
    if (detail.has_number()) details.Add(detail.name(), detail.number());
    if (detail.has_text()) details.Add(detail.name(), detail.text());
    if (detail.has_flag()) details.Add(detail.name(), detail.flag());
    if (detail.has_fraction()) details.AddJson(detail.name(), fmt::format("{}", detail.fraction()));
  }
  return {{"match", found.match()},
          {"game", found.game()},
          {"turn", found.turn()},
          {"sequence", found.sequence()},
          {"kind", effect.kind()},
          {"source", effect.source()},
          {"target", effect.target()},
          {"value", Cell::Number(ExactValue(effect))},
          {"details", details.Text()},
          {"reported", effect.reported()},
          {"description", effect.description()},
          {"seat", CellIf(effect.has_seat(), effect.seat())},
          {"retracts", effect.retracts()}};
}

class EffectsCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text(
        "--match M", [this](auto& match) { filter_.set_match(match); }, "Only this match");
    arguments.Text(
        "--kind K", [this](auto& kind) { filter_.set_kind(kind); },
        "Only this kind, such as relic_effect");
    arguments.Text(
        "--source S", [this](auto& source) { filter_.set_source(source); },
        "Only this source, such as a relic's id");
    arguments.Text(
        "--target T", [this](auto& target) { filter_.set_target(target); }, "Only this target");
    matches_.Declare(arguments);
    arguments.Switch("--follow", follow_, "Wait for new effects until Ctrl-C");
    viewer_.Declare(arguments);
    output_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    if (follow_ && output_.has_path()) return CouldNotRun("--follow excludes --output");
    RETURN_IF_ERROR(output_.Open(json()));
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    *filter_.mutable_matches() = matches_.Get();
    if (!viewer_.Get().has_auditor() && !filter_.has_match()) {
      Remark("For a seat or a spectator, this lists only revealed matches. `replay` shows any.");
    }
    Exit exit = Exit::kOk;
    const auto print = [&](const auto& page) {
      ReportMissed(page.missed_matches(), exit);
      return Print(page.effects());
    };
    RETURN_IF_ERROR(follow_ && CanFollow() ? Follow(client(), Ask<v1::FollowEffectsRequest>(),
                                                    print, [this] { WarnDisconnected(); })
                                           : client().List(Ask<v1::ListEffectsRequest>(), print));
    if (!json() && !output_.wanted()) Say("{}.", Count(effects_, "effect"));
    RETURN_IF_ERROR(output_.Commit());
    return exit;
  }

 private:
  template <typename Request>
  Request Ask() const {
    Request request;
    *request.mutable_filter() = filter_;
    *request.mutable_viewer() = viewer_.Get();
    return request;
  }

  absl::Status Print(const google::protobuf::RepeatedPtrField<v1::MatchEffect>& effects) {
    if (output_.wanted()) output_.Start(EffectRecord({}));
    for (const v1::MatchEffect& found : effects) {
      const v1::Effect& effect = found.effect();
      if (output_.wanted()) {
        output_.Add(EffectRecord(found));
      } else if (json()) {
        JsonLine().AddFields(found, {"effect"}).AddFields(effect).Print();
      } else {
        table_.Add({found.match(), std::to_string(found.turn()), effect.kind(), effect.source(),
                    effect.target(), ExactValue(effect), effect.description()});
      }
    }
    effects_ += effects.size();
    Write(table_.Take());
    if (!follow_) ShowProgress(Count(effects_, "effect"));
    return CheckOutput();
  }

  v1::EffectFilter filter_;
  FilterOptions matches_;
  bool follow_ = false;
  ViewerOptions viewer_;
  TableOutput output_;

  TextTable table_{"MATCH", ">TURN", "KIND", "SOURCE", "TARGET", ">VALUE", "WHAT HAPPENED"};
  uint64_t effects_ = 0;
};

}  // namespace

void AddEffects(CommandLine& commands) {
  commands.Add("effects", "List what the rules did: relics, damage, rolls",
               "effects --game relics --kind relic_effect --source safeguard_prism",
               std::make_unique<EffectsCommand>());
}

}  // namespace scoresheet::cli
