#include "services/log/service.h"

#include "services/base/secrets.h"
#include "services/log/append.h"
#include "services/log/import.h"
#include "services/log/receipts.h"
#include "services/log/sessions.h"
#include "services/matches/open_seeds.h"
#include "services/matches/write/lapses.h"
#include "services/matches/write/record.h"

namespace scoresheet {
namespace {

void CreateMatch(ServiceContext& context, const Caller& caller,
                 std::shared_ptr<v1::CreateMatchRequest> request, Reply reply) {
  context.workloads.play.threads.Post(
      caller.requester.Uncancellable(),
      [&context, request = std::move(request), reply = std::move(reply)] {
        const std::string& chosen = request->spec().match();
        const std::string id = chosen.empty() ? MatchIdFrom(SecureRandomBytes(32)) : chosen;
        Recorder::Job job = JobOfCall(id, request, DraftCreate, reply);
        job.game = request->spec().game();
        context.recorder.Submit(std::move(job));
      });
}

}  // namespace

absl::Status RegisterLogService(ServiceContext& context, Attempts& attempts) {
  Routes& routes = context.routes;
  Workload& play = context.workloads.play;
  ASSIGN_OR_RETURN(std::string id_key, LoadIdKey(context.repository.store()));
  auto& log = context.Make<LogContext>(context, attempts, std::move(id_key));
  routes.Call<v1::CreateMatchRequest>(play, std::bind_front(CreateMatch, std::ref(context)));
  routes.Call<v1::AppendRequest>(play, std::bind_front(Append, std::ref(log)));
  routes.Sessions<v1::AppendStreamRequest>(play, std::bind_front(OpenAppendStream, std::ref(log)));
  routes.Sessions<v1::ImportMatchesRequest>(context.workloads.jobs,
                                            std::bind_front(OpenImport, std::ref(log)));

  auto& receipts = context.Make<ReceiptService>(context.repository, context.signer);
  routes.Read<v1::SignReceiptRequest>(receipts, &ReceiptService::SignReceipt);
  routes.Read<v1::CheckReceiptRequest>(receipts, &ReceiptService::CheckReceipt);
  routes.Read<v1::GetTombstoneRequest>(receipts, &ReceiptService::GetTombstone);
  routes.Read<v1::ListSigningKeysRequest>(receipts, &ReceiptService::ListSigningKeys);

  auto& lapses = context.Make<LapseWatch>(context.repository.store(), context.recorder);
  context.Repeat("log lapses", [&] { return lapses.Run(context.now_ms()); });
  context.Repeat("keep refused attempts", [&] { return attempts.Flush(); });
  context.tasks.emplace_back(
      "list the seeds in play", PeriodicTask::Schedule{.pause = std::chrono::minutes(1)},
      [&context](const std::stop_token&) { return ListOpenSeeds(context.repository); });
  context.erasers.emplace_back(std::bind_front(&Attempts::Erase, &attempts));
  return absl::OkStatus();
}

}  // namespace scoresheet
