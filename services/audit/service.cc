#include "services/audit/service.h"

#include "services/access/access_log.h"
#include "services/audit/case_file/export.h"
#include "services/audit/disputes/disputes.h"
#include "services/audit/disputes/stored_dispute.h"
#include "services/audit/end_match.h"
#include "services/audit/erasure/erase.h"
#include "services/audit/explain/explain.h"
#include "services/audit/player_record.h"

namespace scoresheet {

void RegisterAuditService(ServiceContext& context, Attempts& attempts,
                          const ScriptRegistry& scripts, ErasureLog& erasures) {
  Routes& routes = context.routes;
  Store& store = context.repository.store();
  routes.Read<v1::ListAccessLogRequest>(store, ListAccessLog);
  routes.Read<v1::ListAttemptsRequest>(attempts, &Attempts::List);
  routes.Pages<v1::StreamPlayerRecordRequest>(
      context.Make<PlayerRecordDependencies>(context.repository, attempts), PagePlayerRecord);

  auto& disputes =
      context.Make<Disputes>(context.repository, context.recorder, erasures, context.now_ms);
  routes.Write<v1::OpenDisputeRequest>(disputes, &Disputes::Open);
  routes.Write<v1::AddDisputeNoteRequest>(disputes, &Disputes::AddNote);
  routes.Job<v1::RedactDisputeNoteRequest>(disputes, &Disputes::Redact);
  routes.Write<v1::ResolveDisputeRequest>(disputes, &Disputes::Resolve);
  routes.Read<v1::GetDisputeRequest>(store, GetDispute);
  routes.Read<v1::ListDisputesRequest>(store, ListDisputes);
  context.erasers.emplace_back(std::bind_front(EraseFromDisputes, std::ref(store)));

  routes.Write<v1::EndMatchRequest>(context.recorder, EndMatch);

  routes.Read<v1::ExplainTurnRequest>(context.repository, ExplainTurn);
  routes.Pages<v1::ExplainMatchRequest>(context.repository, PageOutline);
  routes.Read<v1::DiffStateRequest>(context.repository, DiffState);
  routes.JobPages<v1::ExportCaseRequest>(
      context.Make<CaseDependencies>(context.repository, scripts, context.signer, context.now_ms),
      PageCase);
  routes.Job<v1::ErasePlayerRequest>(
      store, [&context, &erasures](Store& store, const v1::ErasePlayerRequest& request) {
        return ErasePlayer(store, context.erasers, erasures, request);
      });
}

}  // namespace scoresheet
