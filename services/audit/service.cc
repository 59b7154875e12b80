#include "services/audit/disputes/dispute_file.h"
#include "services/audit/disputes/disputes.h"
#include "services/audit/end_match.h"
#include "services/audit/idle.h"
#include "services/base/routes.h"

namespace scoresheet {

absl::Status RouteSupport(Backend& backend, Routes& routes) {
  Store& store = backend.repository.store();
  routes.Read<v1::ListAttemptsRequest>(backend.attempts, &Attempts::List);
  backend.erasers.emplace_back(std::bind_front(&Attempts::Erase, &backend.attempts));

  auto& disputes = backend.Make<Disputes>(backend.repository, backend.recorder, backend.now_ms);
  routes.Read<v1::OpenDisputeRequest>(disputes, &Disputes::Open);
  routes.Read<v1::AddDisputeNoteRequest>(disputes, &Disputes::AddNote);
  routes.Read<v1::RedactDisputeNoteRequest>(disputes, &Disputes::Redact);
  routes.Read<v1::ResolveDisputeRequest>(disputes, &Disputes::Resolve);
  routes.Read<v1::GetDisputeRequest>(store, GetDispute);
  routes.Read<v1::ListDisputesRequest>(store, ListDisputes);
  backend.erasers.emplace_back(std::bind_front(EraseFromDisputes, std::ref(store)));

  routes.Read<v1::EndMatchRequest>(backend.recorder, EndMatch);
  if (backend.idle_ms > 0) {
    auto& watch = backend.Make<IdleWatch>(backend.repository, backend.recorder, backend.idle_ms,
                                          backend.now_ms());
    backend.chores.push_back(
        {"end idle matches", [&watch, &backend] { return watch.Run(backend.now_ms()); }});
  }
  return absl::OkStatus();
}

}  // namespace scoresheet
