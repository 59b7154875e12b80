#include "services/server/api.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <thread>

#include "absl/strings/ascii.h"
#include "services/access/authorized_streams.h"
#include "services/access/authorizer.h"
#include "services/base/routes.h"
#include "services/matches/service_context.h"
#include "services/server/access_routes.h"
#include "services/server/call_meter.h"

namespace scoresheet {
namespace {

constexpr auto kTickInterval = std::chrono::milliseconds(100);

constexpr std::array kServices = {
    RouteLog,          //
    RouteReplay,       //
    RouteTelemetry,    //
    RouteDeterminism,  //
    RouteSummaries,    //
    RoutePreview,      //
    RouteSupport,      //
    RouteEvidence,     //
    RouteOperations,   //
    RouteRules,        //
    RouteLibrary,      //
};

int64_t SystemNowMs() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
}

}  // namespace

struct Api::Parts {
  Parts(Store& store, const Registry& registry, const Options& options)
      : trusts_everyone(options.trusts_everyone),
        streams{options.max_streams},
        backend(store, registry, options.now_ms, options.cached_matches, options.signing_key) {}

  absl::Status PostGuard(const Options& options) {
    guard = &backend.Make<Authorizer>(
        CallContext::Dependencies{backend.repository, backend.readers, backend.now_ms,
                                  backend.Make<LabelNames>(options.analyst_labels)},
        options.token_keys, options.rates);
    backend.chores.push_back({"read the token keys", std::bind_front(&Authorizer::Tick, guard)});
    return Within("token keys", guard->Tick());
  }

  void Tick() {
    backend.watchers.Expire();
    chore_results.resize(backend.chores.size());
    for (size_t i = 0; i < backend.chores.size(); ++i) {
      const absl::Status status = backend.chores[i].run();
      if (!status.ok() && status != chore_results[i]) {
        spdlog::error("cannot {}: {}", backend.chores[i].what, MessageOf(status));
      }
      chore_results[i] = status;
    }
    failing_chores.Set(static_cast<double>(
        std::ranges::count_if(chore_results, [](const auto& result) { return !result.ok(); })));
    admitted_bytes.Set(static_cast<double>(backend.admission.bytes()));
  }

  // Without keys, being on this machine is all that vouches for a caller.
  absl::Status CheckLocal(Credentials credentials) const {
    if (guard != nullptr || trusts_everyone || !credentials.forwarded) return absl::OkStatus();
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "a server without keys refuses calls that a proxy forwards: give it "
                  "--token-keys, or say --trust-everyone");
  }

  const bool trusts_everyone;
  StreamLimit streams;
  std::vector<Method> methods;  // Before the backend, whose threads use them until they stop.
  Backend backend;
  Authorizer* guard = nullptr;              // Null without keys.
  std::vector<absl::Status> chore_results;  // A failure that lasts is logged once.
  metrics::Gauge& failing_chores =
      metrics::GaugeOf("failing_chores", "Kinds of background work whose last run failed.");
  metrics::Gauge& admitted_bytes =
      metrics::GaugeOf("admitted_bytes", "The size of the calls that await a reply.");
  std::promise<void> stop_ticking;
  std::thread ticker;
};

absl::StatusOr<std::unique_ptr<Api>> Api::Open(Store& store, const Registry& registry,
                                               Options options) {
  if (!options.now_ms) options.now_ms = SystemNowMs;
  auto parts = std::make_unique<Parts>(store, registry, options);
  if (!options.token_keys.empty()) RETURN_IF_ERROR(parts->PostGuard(options));
  parts->backend.idle_ms = options.idle_ms;
  parts->backend.backups = options.backups;
  parts->backend.summarise_unasked = options.summarise_unasked;
  Routes routes(parts->backend);
  RouteAccess(parts->backend, parts->guard == nullptr ? nullptr : &parts->guard->ring(), routes);
  for (const auto route : kServices) RETURN_IF_ERROR(route(parts->backend, routes));
  parts->methods = std::move(routes).Take();
  for (Method& method : parts->methods) {
    method.meter = std::make_shared<CallMeter>(method.descriptor->name(), parts->streams);
  }
  return std::unique_ptr<Api>(new Api(std::move(parts)));
}

Api::Api(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  Parts& p = *parts_;
  p.backend.repository.store().SetListener(
      [&p](const auto& match_ids) { p.backend.watchers.Notify(match_ids); });
  p.Tick();  // What lapsed while no server ran is logged before anybody can read.
  p.ticker = std::thread([&p, stop = p.stop_ticking.get_future()] {
    while (stop.wait_for(kTickInterval) == std::future_status::timeout) p.Tick();
  });
}

Api::~Api() {
  StopWaiting();
  parts_->stop_ticking.set_value();
  parts_->ticker.join();
  parts_->backend.admission.WaitUntilEmpty();
  parts_->backend.repository.store().SetListener([](const auto&) {});
}

void Api::StopWaiting() { parts_->backend.watchers.Stop(); }

bool Api::has_keys() const { return parts_->guard != nullptr; }

const std::vector<Method>& Api::methods() const { return parts_->methods; }

const Method* Api::Find(std::string_view path) const {
  const auto found = std::ranges::find(parts_->methods, path, &Method::path);
  return found == parts_->methods.end() ? nullptr : &*found;
}

void Api::Call(const Method& method, Credentials credentials, AnyMessage request, Reply reply) {
  auto admitted = parts_->backend.admission.Admit(*request, method.meter->Watch(std::move(reply)));
  if (!admitted) return;
  if (absl::Status local = parts_->CheckLocal(credentials); !local.ok()) return (*admitted)(local);
  if (!has_keys()) return method.call(Caller{}, std::move(request), *std::move(admitted));

  const auto context = parts_->guard->Enter(method.descriptor->name(), credentials.token);
  absl::StatusOr<MatchIds> named = context.ok() ? (*context)->Admit(*request) : context.status();
  if (!named.ok()) {
    if (context.ok())
      parts_->backend.attempts.RecordDenied((*context)->caller(), *request, named.status());
    return (*admitted)(named.status());
  }
  method.call((*context)->caller(), std::move(request),
              (*context)->FilterResponse(*std::move(named), *std::move(admitted)));
}

absl::StatusOr<AnyStream> Api::OpenStream(const Method& method, Credentials credentials,
                                          AnyMessage request) {
  return method.meter->Watch(GuardStream(method, credentials, std::move(request)));
}

absl::StatusOr<AnyStream> Api::GuardStream(const Method& method, Credentials credentials,
                                           AnyMessage request) {
  RETURN_IF_ERROR(parts_->CheckLocal(credentials));
  if (!has_keys()) return method.stream(Caller{}, std::move(request));

  ASSIGN_OR_RETURN(const auto context,
                   parts_->guard->Enter(method.descriptor->name(), credentials.token));
  ASSIGN_OR_RETURN(MatchIds named, context->Admit(*request));
  AnyStream stream = method.stream(context->caller(), std::move(request));
  parts_->guard->EndWithToken(context, [weak = std::weak_ptr(stream)](const absl::Status& /*why*/) {
    if (const AnyStream open = weak.lock()) open->Cancel();
  });
  return std::make_shared<AuthorizedStream>(context, std::move(named), std::move(stream));
}

absl::StatusOr<AnySession> Api::OpenSession(const Method& method, Credentials credentials,
                                            std::function<void(absl::Status)> on_lapse) {
  return method.meter->Watch(GuardSession(method, credentials, std::move(on_lapse)));
}

absl::StatusOr<AnySession> Api::GuardSession(const Method& method, Credentials credentials,
                                             std::function<void(absl::Status)> on_lapse) {
  RETURN_IF_ERROR(parts_->CheckLocal(credentials));
  if (!has_keys()) return method.session(Caller{});

  ASSIGN_OR_RETURN(const auto context,
                   parts_->guard->Enter(method.descriptor->name(), credentials.token));
  if (on_lapse) parts_->guard->EndWithToken(context, std::move(on_lapse));
  return std::make_unique<AuthorizedSession>(context, method.session(context->caller()));
}

Credentials Credentials::Read(absl::FunctionRef<std::string_view(const char*)> header) {
  constexpr std::string_view kScheme = "bearer ";
  constexpr std::array kProxyHeaders = {
      "forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"};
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
