#include "services/log/service.h"

#include "services/base/secrets.h"
#include "services/log/append.h"
#include "services/log/import.h"
#include "services/log/receipts.h"
#include "services/log/sessions.h"
#include "services/matches/open_seeds.h"
#include "services/matches/write/record.h"
#include "services/matches/write/scheduler.h"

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

void StartScheduler(ServiceContext& context, int64_t idle_ms) {
  using std::chrono_literals::operator""ms;
  // The task owns it, so that its writes end before the threads that they run on.
  auto scheduler =
      std::make_shared<Scheduler>(context.repository, context.recorder, idle_ms, context.now_ms());
  // What came due while the server was down is logged before it serves, unless that is slow.
  scheduler->Run(context.now_ms()).IgnoreError();  // The task will report it.
  scheduler->Wait(2000ms);
  context.tasks.emplace_back("log timers, lapses and idle matches",
                             PeriodicTask::Schedule{.pause = 50ms, .run_first = false},
                             [&context, scheduler = std::move(scheduler)](const std::stop_token&) {
                               return scheduler->Run(context.now_ms());
                             });
}

}  // namespace

absl::Status RegisterLogService(ServiceContext& context, Attempts& attempts, int64_t idle_ms) {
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

  StartScheduler(context, idle_ms);
  context.Repeat("keep refused attempts", [&] { return attempts.Flush(); });
  context.tasks.emplace_back(
      "list the seeds in play", PeriodicTask::Schedule{.pause = std::chrono::minutes(1)},
      [&context](const std::stop_token&) { return ListOpenSeeds(context.repository); });
  context.erasers.emplace_back(std::bind_front(&Attempts::Erase, &attempts));
  return absl::OkStatus();
}

}  // namespace scoresheet
