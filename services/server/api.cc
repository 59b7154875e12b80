#include "services/server/api.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <optional>

#include "absl/strings/ascii.h"
#include "services/access/authorized_streams.h"
#include "services/access/authorizer.h"
#include "services/access/service.h"
#include "services/admin/service.h"
#include "services/audit/service.h"
#include "services/challenges/service.h"
#include "services/determinism/service.h"
#include "services/log/service.h"
#include "services/replay/service.h"
#include "services/rules/service.h"
#include "services/server/call_meter.h"
#include "services/server/store_probe.h"
#include "services/telemetry/service.h"
#include "services/webhooks/sender.h"

namespace scoresheet {
namespace {

int64_t SystemNowMs() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
}

absl::Status Measure(Workloads& workloads) {
  size_t bytes = 0;
  for (Workload* workload : workloads.all()) {
    bytes += workload->memory.bytes();
    metrics::GaugeOf("queued_tasks", "Tasks that wait for a thread.",
                     {{"workload", workload->name}})
        .Set(static_cast<double>(workload->threads.queued()));
  }
  metrics::GaugeOf("admitted_bytes", "The size of the calls in progress.")
      .Set(static_cast<double>(bytes));
  return absl::OkStatus();
}

// `context` is null on a server without keys.
Caller CallerOf(const CallContext* context, const Requester& requester) {
  if (context == nullptr) return {.requester = requester};
  Caller caller = context->caller();
  caller.requester = {context->tenant(), requester.stop};
  return caller;
}

// A stream keeps its request, and so its ticket.
absl::StatusOr<AnyStream> AdmitStream(const Method& method, const Caller& caller,
                                      AnyMessage request) {
  ASSIGN_OR_RETURN(auto ticket, method.workload->memory.Admit(caller.requester.tenant, *request));
  const auto both = std::make_shared<std::pair<AdmissionController::Ticket, AnyStream>>(
      std::move(ticket), method.stream(caller, std::move(request)));
  return AnyStream(both, both->second.get());
}

}  // namespace

struct Api::Parts {
  Parts(Store& store, const Registry& registry, const Options& options)
      : trusts_everyone(options.trusts_everyone),
        streams{options.max_streams},
        games(store, registry),
        context(store, games, options.now_ms, options.cached_matches, options.signing_key,
                options.shared),
        attempts(context.Make<Attempts>(context.repository, context.now_ms)) {
    store.SetListener([this](const auto& match_ids) { context.watchers.Notify(match_ids); });
  }

  ~Parts() {
    context.watchers.Stop();
    for (PeriodicTask& task : context.tasks) task.RequestStop();
    context.tasks.clear();
    for (Workload* workload : context.workloads.all()) workload->memory.WaitUntilEmpty();
    context.repository.store().SetListener([](const auto&) {});
  }

  absl::Status RequireTokens(const Options& options) {
    const CallContext::Dependencies dependencies{context.repository,
                                                 context.workloads.reads.threads, context.now_ms,
                                                 context.Make<LabelNames>(options.analyst_labels)};
    authorizer = &context.Make<Authorizer>(dependencies, options.token_keys, options.rates,
                                           options.token_policy);
    RETURN_IF_ERROR(Within("token keys", authorizer->ring().Reload()));
    context.tasks.emplace_back(
        "read the token keys",
        PeriodicTask::Schedule{.pause = std::chrono::seconds(1), .run_first = false},
        [this](const std::stop_token&) { return authorizer->ring().Reload(); });
    context.Repeat("end expired calls", std::bind_front(&Authorizer::EndExpiredCalls, authorizer));
    return absl::OkStatus();
  }

  // The one place that hands each service its dependencies.
  absl::Status RegisterServices(const Options& options) {
    RETURN_IF_ERROR(context.signer.Prepare());
    auto& summariser = context.Make<Summariser>(context.repository, context.now_ms);
    auto& erasures = context.Make<ErasureLog>(context.repository.store(), options.data_folder);
    RegisterAccessService(context, authorizer == nullptr ? nullptr : &authorizer->ring());
    RETURN_IF_ERROR(RegisterLogService(context, attempts, options.idle_ms));
    RegisterChallengeService(context);
    RegisterReplayService(context);
    RegisterTelemetryService(context, summariser, options.shared);
    RegisterDeterminismService(context);
    RegisterAuditService(context, attempts, games, erasures);
    RegisterAdminService(context, summariser, erasures, options.backups);
    RegisterRulesService(context, games);
    RegisterLibraryService(context);
    if (!options.webhook) return absl::OkStatus();
    return StartWebhooks(context, *options.webhook, /*shared_store=*/options.data_folder.empty());
  }

  // Without keys, being on this machine is all that vouches for a caller.
  absl::Status CheckLocal(const Credentials& credentials) const {
    if (authorizer != nullptr) return absl::OkStatus();
    if (!credentials.token.empty()) {
      return Refuse(v1::REASON_BAD_TOKEN,
                    "this server has no keys, so it cannot hold a caller to a token: give it "
                    "--token-keys, or send no token");
    }
    if (trusts_everyone || !credentials.forwarded) return absl::OkStatus();
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "a server without keys refuses calls that a proxy forwards: give it "
                  "--token-keys, or say --trust-everyone");
  }

  const bool trusts_everyone;
  StreamLimit streams;
  ScriptRegistry games;
  ServiceContext context;
  Attempts& attempts;
  Authorizer* authorizer = nullptr;  // Null without keys.
  std::optional<StoreProbe> probe;
  std::atomic<bool> stopping = false;
};

absl::StatusOr<std::unique_ptr<Api>> Api::Open(Store& store, const Registry& registry,
                                               Options options) {
  if (!options.now_ms) options.now_ms = SystemNowMs;
  auto parts = std::make_unique<Parts>(store, registry, options);
  if (!options.token_keys.empty()) RETURN_IF_ERROR(parts->RequireTokens(options));
  RETURN_IF_ERROR(parts->RegisterServices(options));

  ServiceContext& context = parts->context;
  for (Method& method : context.routes.methods()) {
    method.meter = std::make_shared<CallMeter>(method.descriptor->name(), parts->streams);
  }
  context.Repeat("end long polls", [&] {
    context.watchers.Expire();
    return absl::OkStatus();
  });
  context.Repeat("measure the workloads", std::bind_front(Measure, std::ref(context.workloads)));
  if (options.probes_store) parts->probe.emplace(store);
  return std::unique_ptr<Api>(new Api(std::move(parts)));
}

Api::Api(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Api::~Api() = default;

void Api::StopWaiting() {
  parts_->stopping = true;
  parts_->context.watchers.Stop();
}

bool Api::ready() const { return !parts_->stopping && (!parts_->probe || parts_->probe->up()); }

bool Api::has_keys() const { return parts_->authorizer != nullptr; }

const std::vector<Method>& Api::methods() const { return parts_->context.routes.methods(); }

const Method* Api::Find(std::string_view path) const {
  const auto found = std::ranges::find(methods(), path, &Method::path);
  return found == methods().end() ? nullptr : &*found;
}

void Api::RunDecoder(size_t bytes, const Requester& requester, std::function<void()> decode) {
  constexpr size_t kLargeBytes = 64 * limits::kKiB;
  if (bytes <= kLargeBytes) return decode();
  parts_->context.workloads.bulk.threads.Post(requester, std::move(decode));
}

absl::Status Api::Authenticate(const Method& method, const Credentials& credentials) {
  absl::Status status = has_keys() ? parts_->authorizer->Authenticate(credentials.token).status()
                                   : parts_->CheckLocal(credentials);
  if (!status.ok()) method.meter->Count(status, 0);
  return status;
}

void Api::CountUnparsed(const Credentials& credentials) {
  if (!has_keys()) return;
  const auto token = parts_->authorizer->Authenticate(credentials.token);
  if (token.ok())
    (*token)->limit.TryAcquire(RateLimit::CallsIn(credentials.request_bytes),
                               RateLimit::Clock::now());
}

void Api::Call(const Method& method, const Credentials& credentials, AnyMessage request,
               Reply reply) {
  reply = method.meter->Watch(std::move(reply));
  if (absl::Status local = parts_->CheckLocal(credentials); !local.ok()) return reply(local);

  std::shared_ptr<CallContext> context;
  MatchIds named;
  if (has_keys()) {
    auto entered = parts_->authorizer->Enter(method.descriptor->name(), credentials.token);
    if (!entered.ok()) return reply(entered.status());
    context = *std::move(entered);
    absl::StatusOr<MatchIds> allowed = context->Admit(*request, credentials.request_bytes);
    if (!allowed.ok()) {
      parts_->attempts.RecordDenied(context->caller(), *request, allowed.status());
      return reply(allowed.status());
    }
    named = *std::move(allowed);
  }

  const Caller caller = CallerOf(context.get(), credentials.requester);
  auto ticket = method.workload->memory.Admit(caller.requester.tenant, *request);
  if (!ticket.ok()) return reply(ticket.status());
  reply = Holding(*std::move(ticket), std::move(reply));
  if (context == nullptr) return method.call(caller, std::move(request), std::move(reply));
  reply = context->FilterResponse(named, std::move(reply));
  if (named.empty()) return method.call(caller, std::move(request), std::move(reply));
  context->CheckMatches(std::move(named), caller.requester,
                        [&method, caller, request, reply](const absl::Status& allowed) {
                          if (!allowed.ok()) return reply(allowed);
                          method.call(caller, request, reply);
                        });
}

absl::StatusOr<AnyStream> Api::OpenStream(const Method& method, const Credentials& credentials,
                                          AnyMessage request) {
  return method.meter->Watch(AuthorizeStream(method, credentials, std::move(request)));
}

absl::StatusOr<AnyStream> Api::AuthorizeStream(const Method& method, const Credentials& credentials,
                                               AnyMessage request) {
  RETURN_IF_ERROR(parts_->CheckLocal(credentials));
  if (!has_keys())
    return AdmitStream(method, CallerOf(nullptr, credentials.requester), std::move(request));

  ASSIGN_OR_RETURN(const auto context,
                   parts_->authorizer->Enter(method.descriptor->name(), credentials.token));
  ASSIGN_OR_RETURN(MatchIds named, context->Admit(*request, credentials.request_bytes));
  ASSIGN_OR_RETURN(
      AnyStream stream,
      AdmitStream(method, CallerOf(context.get(), credentials.requester), std::move(request)));
  parts_->authorizer->EndWithToken(context,
                                   [weak = std::weak_ptr(stream)](const absl::Status& /*why*/) {
                                     if (const AnyStream open = weak.lock()) open->Cancel();
                                   });
  return std::make_shared<AuthorizedStream>(context, std::move(named), std::move(stream));
}

absl::StatusOr<AnySession> Api::OpenSession(const Method& method, const Credentials& credentials,
                                            std::function<void(absl::Status)> on_expiry) {
  return method.meter->Watch(AuthorizeSession(method, credentials, std::move(on_expiry)));
}

absl::StatusOr<AnySession> Api::AuthorizeSession(const Method& method,
                                                 const Credentials& credentials,
                                                 std::function<void(absl::Status)> on_expiry) {
  RETURN_IF_ERROR(parts_->CheckLocal(credentials));
  if (!has_keys()) return method.session(CallerOf(nullptr, credentials.requester));

  ASSIGN_OR_RETURN(const auto context,
                   parts_->authorizer->Enter(method.descriptor->name(), credentials.token));
  if (on_expiry) parts_->authorizer->EndWithToken(context, std::move(on_expiry));
  return std::make_unique<AuthorizedSession>(
      context, method.session(CallerOf(context.get(), credentials.requester)));
}

Credentials Credentials::Read(absl::FunctionRef<std::string_view(const char*)> header) {
  constexpr std::string_view kScheme = "bearer ";
  constexpr std::array kProxyHeaders = {"forwarded",
                                        "via",
                                        "x-forwarded-for",
                                        "x-forwarded-host",
                                        "x-forwarded-proto",
                                        "x-real-ip",
                                        "cf-connecting-ip",
                                        "true-client-ip",
                                        "x-envoy-external-address"};
  Credentials credentials;
  const std::string_view authorization = header("authorization");
  if (absl::AsciiStrToLower(std::string(authorization.substr(0, kScheme.size()))) == kScheme) {
    credentials.token = authorization.substr(kScheme.size());
  }
  credentials.forwarded =
      std::ranges::any_of(kProxyHeaders, [&](const char* name) { return !header(name).empty(); });
  return credentials;
}

}  // namespace scoresheet
