#include "services/audit/explain/explain.h"
#include "services/base/routes.h"
#include "services/base/secrets.h"
#include "services/matches/write/record.h"
#include "services/replay/fork.h"
#include "services/telemetry/preview/preview.h"

namespace scoresheet {
namespace {

// On a reader's thread, because copying a long match must not delay play.
void RecordFork(Backend& backend, const Caller& /*caller*/,
                std::shared_ptr<v1::ForkMatchRequest> request, Reply<v1::ForkMatchResponse> reply) {
  if (request->fork().empty()) request->set_fork(MatchIdFrom(SecureRandomBytes(32)));
  backend.readers.Post([&backend, request = std::move(request), reply = std::move(reply)] {
    Record(backend.recorder, request->fork(), request, DraftFork, reply);
  });
}

}  // namespace

absl::Status RoutePreview(Backend& backend, Routes& routes) {
  routes.Call<v1::ForkMatchRequest, v1::ForkMatchResponse>(
      std::bind_front(RecordFork, std::ref(backend)));
  routes.Pages<v1::PreviewRequest>(backend.repository, PagePreview);
  routes.Read<v1::ExplainTurnRequest>(backend.repository, ExplainTurn);
  routes.Pages<v1::ExplainMatchRequest>(backend.repository, PageOutline);
  routes.Read<v1::DiffStateRequest>(backend.repository, DiffState);
  return absl::OkStatus();
}

}  // namespace scoresheet
