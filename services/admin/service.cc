#include "services/admin/service.h"

#include "services/admin/backups.h"
#include "services/admin/prune.h"
#include "services/admin/rebuild.h"
#include "services/admin/sweep.h"

namespace scoresheet {
namespace {

absl::StatusOr<v1::CompactResponse> Compact(Store& store, const v1::CompactRequest& /*request*/) {
  RETURN_IF_ERROR(store.Compact());
  return v1::CompactResponse();
}

absl::StatusOr<v1::RotateSigningKeyResponse> RotateSigningKey(
    Signer& signer, const v1::RotateSigningKeyRequest& /*request*/) {
  ASSIGN_OR_RETURN(const PublicKey key, signer.Rotate());
  v1::RotateSigningKeyResponse response;
  response.set_pem(PublicPem(key));
  return response;
}

}  // namespace

void RegisterAdminService(ServiceContext& context, Summariser& summariser, ErasureLog& erasures,
                          const BackupPolicy& policy) {
  Routes& routes = context.routes;
  Store& store = context.repository.store();
  routes.JobPages<v1::RebuildRequest>(summariser, PageRebuild);
  routes.Job<v1::CompactRequest>(store, Compact);
  routes.Write<v1::RotateSigningKeyRequest>(context.signer, RotateSigningKey);
  routes.Job<v1::BackupRequest>(
      context.Make<Backups>(store, erasures, context.signer.file(), policy), &Backups::Write);
  routes.JobPages<v1::PruneRequest>(context.Make<PruneDependencies>(context.signer, summariser),
                                    PagePrune);

  // Finishes what a crash interrupted, on this server or another.
  context.tasks.emplace_back(
      "finish a prune", PeriodicTask::Schedule{.pause = std::chrono::minutes(1)},
      [&context](const std::stop_token&) { return SweepPruned(context.repository); });
}

}  // namespace scoresheet
