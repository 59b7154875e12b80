#include "tests/services/harness/service.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "engine/core/json.h"
#include "engine/core/payload.h"
#include "engine/games/builtin.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/store/memory/memory_store.h"

namespace scoresheet::test {

void FillFromJson(std::string_view json, Message& message) {
  const absl::Status status = ReadJson(Must(ParseJson(json)), "request", message);
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

v1::NewEvent Move(Seat seat, uint32_t number, std::string_view move) {
  v1::NewEvent event;
  event.set_seat(seat);
  event.set_number(number);
  *event.mutable_action() = JsonPayload(fmt::format(R"({{"move":"{}"}})", move));
  return event;
}

v1::ImportedMatch KnightDance(std::string_view id, uint32_t turns) {
  constexpr std::string_view kSteps[] = {"Nf3", "Nf6", "Ng1", "Ng8"};
  v1::ImportedMatch match;
  match.mutable_spec()->set_match(std::string(id));
  match.mutable_spec()->set_game("chess");
  for (uint32_t i = 0; i < turns; ++i) {
    v1::NewEvent& event = *match.add_events() = Move(i % 2, i / 2 + 1, kSteps[i % 4]);
    event.mutable_at()->set_seconds(1'700'000'000 + i);
  }
  return match;
}

v1::ImportedMatch PrismRun(std::string_view id, int turns) {
  v1::ImportedMatch match;
  match.mutable_spec()->set_match(std::string(id));
  match.mutable_spec()->set_game("relics");
  *match.mutable_spec()->mutable_setup() = JsonPayload(R"({
      "party": [{"id": "ada", "max_hp": 1000, "atk": 100}],
      "relics": {"safeguard_prism": 1},
      "battles": [{"foes": [{"id": "ogre", "max_hp": 5000, "atk": 250}]}]})");
  for (int i = 0; i < turns; ++i) {
    *match.add_events()->mutable_action() =
        JsonPayload(i == 0 ? R"({"start_battle":{}})" : R"({"step":{}})");
  }
  return match;
}

v1::AppendRequest AppendOf(std::string_view match, const std::vector<v1::NewEvent>& events) {
  v1::AppendRequest request;
  request.set_match(std::string(match));
  request.mutable_events()->Add(events.begin(), events.end());
  return request;
}

std::unique_ptr<Store> OpenTestStore(const std::filesystem::path& dir) {
  const bool in_memory = std::getenv("TEST_IN_MEMORY") != nullptr;
  return in_memory ? OpenMemoryStore(dir) : Must(OpenRocksStore(dir));
}

Service::Service(Registry registry) { Restart(std::move(registry)); }

Service::Service() : Service(BuiltinGames()) {}

void Service::Restart(std::optional<Registry> registry, int64_t downtime_ms) {
  api_.reset();
  store_.reset();
  Wait(downtime_ms);
  if (registry) registry_ = *std::move(registry);
  store_ = OpenTestStore(dir_.path());
  api_ = OpenApi();
}

std::unique_ptr<Api> Service::OpenApi(size_t cached_matches) {
  return Must(Api::Open(*store_, registry_, {[this] { return now_ms_.load(); }, cached_matches}));
}

absl::StatusOr<v1::CreateMatchResponse> Service::Create(std::string_view spec_json) {
  v1::CreateMatchRequest request;
  FillFromJson(spec_json, *request.mutable_spec());
  return Call(request);
}

absl::StatusOr<v1::AppendResponse> Service::Append(std::string_view match,
                                                   const std::vector<v1::NewEvent>& events) {
  return Call(AppendOf(match, events));
}

absl::StatusOr<v1::AppendResponse> Service::Send(std::string_view match,
                                                 std::string_view event_json) {
  return Append(match, {FromJson<v1::NewEvent>(event_json)});
}

absl::StatusOr<v1::ImportResult> Service::Import(const v1::ImportedMatch& match) {
  v1::ImportMatchesRequest request;
  *request.add_matches() = match;
  ASSIGN_OR_RETURN(const auto response, Exchange(Open<v1::ImportMatchesRequest>(), request));
  if (response.results(0).has_error()) return FromError(response.results(0).error());
  return response.results(0);
}

absl::StatusOr<v1::GetStateResponse> Service::State(std::string_view request_json) {
  auto request = FromJson<v1::GetStateRequest>(request_json);
  if (!request.has_viewer()) request.mutable_viewer()->mutable_auditor();
  return Call(request);
}

std::vector<v1::Event> Service::Events(std::string_view match, std::string_view viewer_json) {
  v1::StreamMatchRequest request;
  request.set_match(std::string(match));
  FillFromJson(viewer_json, *request.mutable_viewer());
  std::vector<v1::Event> events;
  for (const v1::StreamMatchResponse& page : Stream(request).Drain()) {
    events.insert(events.end(), page.events().begin(), page.events().end());
  }
  return events;
}

v1::VerifyResponse Service::VerifyAll() {
  v1::VerifyResponse all;
  for (const auto& step : Stream(FromJson<v1::VerifyRequest>(R"({"all":true})")).Drain()) {
    all.MergeFrom(step);
  }
  return all;
}

}  // namespace scoresheet::test
