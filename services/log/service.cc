#include "services/base/routes.h"
#include "services/log/import.h"
#include "services/log/log.h"
#include "services/matches/write/lapses.h"

namespace scoresheet {

absl::Status RouteLog(Backend& backend, Routes& routes) {
  ASSIGN_OR_RETURN(std::string id_key, LoadIdKey(backend.repository.store()));
  Log& log = backend.Make<Log>(backend.recorder, backend.writers, backend.admission,
                               backend.attempts, std::move(id_key));
  routes.Call<v1::CreateMatchRequest, v1::CreateMatchResponse>(std::bind_front(&Log::Create, &log));
  routes.Call<v1::AppendRequest, v1::AppendResponse>(std::bind_front(&Log::Append, &log));
  routes.Sessions<v1::AppendStreamRequest>(std::bind_front(&Log::OpenAppendStream, &log));
  routes.Sessions<v1::ImportMatchesRequest>(std::bind_front(&Log::OpenImport, &log));
  auto& lapses = backend.Make<LapseWatch>(backend.repository.store(), backend.recorder);
  backend.chores.push_back({"log lapses", [&] { return lapses.Run(backend.now_ms()); }});
  return absl::OkStatus();
}

}  // namespace scoresheet
