#include "services/replay/lookup.h"

#include <algorithm>
#include <optional>

#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/matches/index/search.h"
#include "services/matches/playback.h"
#include "services/matches/unreadable.h"

namespace scoresheet {
namespace {

// Empty if the request does not choose the match.
absl::StatusOr<std::optional<v1::Match>> PresentIfChosen(const MatchRepository& repository,
                                                         const StoredMatch& stored,
                                                         const v1::ListMatchesRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Read(stored));
  if (IsUnlisted(request.viewer(), match)) return std::nullopt;
  ASSIGN_OR_RETURN(const bool passes, repository.Passes(match, request.filter()));
  if (!passes) return std::nullopt;
  const absl::StatusOr<Identities> identities = repository.IdentitiesOf(match);
  if (IsPruned(identities.status())) return std::nullopt;
  RETURN_IF_ERROR(identities.status());
  v1::Match shown = PresentMatch(match, *identities, request.viewer());
  const auto is_shown = [&](const auto& label) { return shown.labels().contains(label.first); };
  if (!std::ranges::all_of(request.filter().labels(), is_shown)) return std::nullopt;
  return std::optional(std::move(shown));
}

}  // namespace

absl::StatusOr<v1::ListMatchesResponse> ListMatches(const MatchRepository& repository,
                                                    const v1::ListMatchesRequest& request) {
  // A filter that few matches pass must not occupy a thread for a scan of the whole store.
  constexpr size_t kScannedPerPage = 16'384;
  constexpr size_t kMatchesPerRead = 512;
  RETURN_IF_ERROR(repository.CheckFilter(request.filter()));
  RETURN_IF_ERROR(ReadViewer(request.viewer()).status());
  // The index holds private labels too, and the cursors would tell which matches have them.
  v1::MatchFilter indexed = request.filter();
  if (!SeesPrivateLabels(request.viewer())) indexed.clear_labels();
  const MatchOrder order =
      request.newest_first() ? MatchOrder::kNewestFirst : MatchOrder::kOldestFirst;

  v1::ListMatchesResponse page;
  page.set_next_cursor(request.cursor());
  size_t bytes = 0;
  for (size_t scanned = 0; scanned < kScannedPerPage;) {
    ASSIGN_OR_RETURN(const auto batch, FindMatches(repository.store(), indexed, page.next_cursor(),
                                                   kMatchesPerRead, order));
    if (batch.empty()) {
      page.clear_next_cursor();
      break;
    }
    for (const StoredMatch& stored : batch) {
      const bool full =
          request.page_size() > 0 && page.matches_size() == static_cast<int>(request.page_size());
      if (full || bytes >= kPageBytes || (scanned > 0 && TimeSliceIsUp())) return page;
      page.set_next_cursor(stored.cursor);
      ++scanned;
      auto shown = PresentIfChosen(repository, stored, request);
      if (IsUnreadable(shown.status())) {
        bytes += stored.id.size();
        page.add_missed_matches(stored.id);
        continue;
      }
      RETURN_IF_ERROR(shown.status());
      if (*shown) bytes += (*page.add_matches() = std::move(**shown)).ByteSizeLong();
    }
  }
  return page;
}

absl::StatusOr<v1::Match> FullMatch(const MatchRepository& repository, const MatchRecord& match,
                                    const v1::Viewer& viewer, v1::PayloadForm form) {
  ASSIGN_OR_RETURN(const Identities identities, repository.IdentitiesOf(match));
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(match));
  v1::Match shown = PresentMatch(match, identities, viewer);
  const ViewOptions options{SeesSecrets(viewer, match) ? Viewer::Auditor() : Viewer::Spectator(),
                            form};
  RETURN_IF_ERROR(PresentTerms(terms, options, shown));
  return shown;
}

absl::StatusOr<v1::GetMatchResponse> GetMatch(const MatchRepository& repository,
                                              const v1::GetMatchRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  RETURN_IF_ERROR(ViewerOf(repository, request.viewer(), match).status());
  v1::GetMatchResponse response;
  ASSIGN_OR_RETURN(*response.mutable_match(),
                   FullMatch(repository, match, request.viewer(), request.form()));
  return response;
}

absl::StatusOr<v1::GetStateResponse> GetState(const MatchRepository& repository,
                                              const v1::GetStateRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  ASSIGN_OR_RETURN(const Playback playback, Playback::AtRequestedTurn(repository, match, request));

  ASSIGN_OR_RETURN(v1::GetStateResponse state,
                   PresentState(playback.fold(), {viewer, request.form()}));
  state.set_match(match.id);
  if (request.drawing()) {
    ASSIGN_OR_RETURN(*state.mutable_drawing(), DrawState(playback.fold(), viewer));
  }
  if (request.legal_actions()) {
    // A seat asks for its own, even once it may see everything.
    ASSIGN_OR_RETURN(const Viewer named, ReadViewer(request.viewer()));
    RETURN_IF_ERROR(PresentLegalActions(playback.fold(), {named, request.form()},
                                        request.legal_actions_after(), state));
  }
  return state;
}

}  // namespace scoresheet
