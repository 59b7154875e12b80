#include "services/access/checks.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"
#include "scoresheet/v1/determinism_service.pb.h"
#include "scoresheet/v1/log_service.pb.h"
#include "scoresheet/v1/replay_service.pb.h"
#include "scoresheet/v1/stats.pb.h"
#include "services/access/fields.h"
#include "services/base/roles.h"
#include "services/matches/search_key.h"

namespace scoresheet {
namespace {

// Null if `message` is of another type.
template <typename T>
T* DowncastOrNull(Message& message) {
  return message.GetDescriptor() == T::descriptor() ? static_cast<T*>(&message) : nullptr;
}

absl::Status CheckSendsAsSeat(Seat own, Seat seat, bool as_seat) {
  if (!as_seat) return Refuse(v1::REASON_NOT_ALLOWED, "a player may send only as its own seat");
  if (seat == own) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "the token is for seat {}, not seat {}", own, seat);
}

absl::Status CheckEventSeats(Seat own, const v1::AppendRequest& append) {
  for (const v1::NewEvent& event : append.events()) {
    const bool as_seat =
        event.sender() == v1::SENDER_UNSPECIFIED || event.sender() == v1::SENDER_SEAT;
    RETURN_IF_ERROR(CheckSendsAsSeat(own, event.seat(), as_seat));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status NarrowViewer(const Caller& caller, Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("viewer");
  if (field == nullptr) return absl::OkStatus();
  auto& viewer =
      *DowncastOrNull<v1::Viewer>(*request.GetReflection()->MutableMessage(&request, field));
  if (viewer.has_seat() && viewer.seat() != caller.seat) {
    return Refuse(v1::REASON_NOT_ALLOWED, "viewer: the token is not for seat {}", viewer.seat());
  }
  if (viewer.has_spectator()) return absl::OkStatus();
  if (caller.seat) {
    viewer.set_seat(*caller.seat);
  } else if (caller.role == Role::kAnalyst) {
    viewer.mutable_analyst();
  } else {
    viewer.mutable_spectator();
  }
  return absl::OkStatus();
}

absl::Status CheckFiltersAreAnonymous(const LabelNames& allowed, Message& request) {
  bool names = false;
  ForEachMessage(request, [&](Message& part) {
    const auto* filter = DowncastOrNull<v1::MatchFilter>(part);
    if (filter == nullptr) return;
    names |= !filter->player().empty();
    for (const auto& label : filter->labels()) names |= !allowed.contains(label.first);
  });
  if (!names) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED,
                "filter: an analyst may not choose by player, or by a label that `serve "
                "--analyst-label` does not name. Figures can take a public label in `--where`");
}

LabelValues TakeOtherLabels(const LabelNames& allowed, v1::MatchFilter& filter) {
  LabelValues others;
  for (const auto& [name, value] : filter.labels()) {
    if (!allowed.contains(name)) others.emplace(name, value);
  }
  for (const auto& [name, value] : others) filter.mutable_labels()->erase(name);
  return others;
}

void KeepLabelled(const LabelValues& wanted, Message& response) {
  auto* page = DowncastOrNull<v1::ListMatchesResponse>(response);
  if (page == nullptr) return;
  const auto lacks_one = [&](const v1::Match& match) {
    return std::ranges::any_of(wanted, [&](const auto& label) {
      const auto shown = match.labels().find(label.first);
      return shown == match.labels().end() || SearchKey(shown->second) != SearchKey(label.second);
    });
  };
  auto& matches = *page->mutable_matches();
  matches.erase(std::remove_if(matches.begin(), matches.end(), lacks_one), matches.end());
}

void LimitLabelAccess(const LabelNames& allowed, Message& request) {
  const auto& type = *request.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const auto* held = type.field(i)->message_type();
    if (held != v1::StatsScope::descriptor() && held != v1::LabelAccess::descriptor()) continue;
    Message& part = *request.GetReflection()->MutableMessage(&request, type.field(i));
    auto* scope = DowncastOrNull<v1::StatsScope>(part);
    auto* access =
        scope != nullptr ? scope->mutable_label_access() : DowncastOrNull<v1::LabelAccess>(part);
    access->mutable_private_labels()->Assign(allowed.begin(), allowed.end());
  }
}

void HideIdentities(const LabelNames& allowed, Message& response) {
  ForEachMessage(response, [&](Message& part) {
    auto* match = DowncastOrNull<v1::Match>(part);
    if (match == nullptr) return;
    match->clear_players();
    auto& labels = *match->mutable_labels();
    for (auto label = labels.begin(); label != labels.end();) {
      const bool shown = allowed.contains(label->first) ||
                         std::ranges::count(match->public_labels(), label->first) > 0;
      label = shown ? std::next(label) : labels.erase(label);
    }
  });
}

absl::Status CheckAppendSeats(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  if (!caller.seat) return absl::OkStatus();
  return CheckEventSeats(*caller.seat, As<v1::AppendRequest>(request));
}

absl::Status CheckStreamSeats(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  if (!caller.seat) return absl::OkStatus();
  for (const v1::AppendRequest& append : As<v1::AppendStreamRequest>(request).appends()) {
    RETURN_IF_ERROR(CheckEventSeats(*caller.seat, append));
  }
  return absl::OkStatus();
}

absl::Status CheckReportSeats(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  if (!caller.seat) return absl::OkStatus();
  for (const v1::ViewReport& report : As<v1::ReportViewsRequest>(request).reports()) {
    RETURN_IF_ERROR(CheckSendsAsSeat(*caller.seat, report.seat(), !report.referee()));
  }
  return absl::OkStatus();
}

absl::Status CheckRunsAreWhole(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  const auto& runs = As<v1::ImportMatchesRequest>(request).matches();
  if (caller.role != Role::kPlayer || std::ranges::none_of(runs, &v1::ImportedMatch::continues)) {
    return absl::OkStatus();
  }
  return Refuse(v1::REASON_NOT_ALLOWED,
                "the run is too long for a player's token, which must send it in one request; "
                "upload it through a backend");
}

absl::Status CapWaitAtTokenExpiry(const Caller& caller, int64_t now_ms, Message& request) {
  auto& poll = static_cast<v1::ListEventsRequest&>(request);
  const int64_t left_ms = caller.expires_ms - now_ms;
  if (std::cmp_less(left_ms, poll.wait_ms())) poll.set_wait_ms(static_cast<uint32_t>(left_ms));
  return absl::OkStatus();
}

absl::Status SetLibraryOwner(const Caller& caller, int64_t /*now_ms*/, Message& request) {
  const auto& fields = *request.GetReflection();
  const auto* owner_field = request.GetDescriptor()->FindFieldByName("owner");
  const auto* staff_field = request.GetDescriptor()->FindFieldByName("staff");
  const std::string owner = fields.GetString(request, owner_field);
  if (owner.empty() && caller.subject.empty()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "owner: a token without a `sub` has no library");
  }
  const bool may_name_others = caller.role == Role::kBackend || caller.role == Role::kAdmin;
  if (may_name_others && !owner.empty()) return absl::OkStatus();

  const bool is_staff = caller.role != Role::kPlayer;
  if ((!owner.empty() && owner != caller.subject) ||
      (!is_staff && fields.GetBool(request, staff_field))) {
    return Refuse(v1::REASON_NOT_ALLOWED, "owner: the role {} may use only its own library",
                  RoleName(caller.role));
  }
  fields.SetString(&request, owner_field, caller.subject);
  fields.SetBool(&request, staff_field, is_staff);
  return absl::OkStatus();
}

}  // namespace scoresheet
