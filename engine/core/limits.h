// Every fixed limit. docs/reference/api.md has the same table for users.

#pragma once

#include <cstddef>
#include <cstdint>

namespace scoresheet::limits {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr size_t kActionBytes = 64 * kKiB;
inline constexpr size_t kRequestBytes = 4 * kMiB;
inline constexpr size_t kProfileBytes = kMiB;
inline constexpr size_t kSetupBytes = kMiB;
inline constexpr size_t kStateBytes = kMiB;
inline constexpr size_t kEffectBytesPerEvent = kMiB;
inline constexpr size_t kScriptBytes = 3 * kMiB;
inline constexpr size_t kPayloadObjects = 20'000;  // In a message of a game's own type.
inline constexpr int kJsonNesting = 64;
inline constexpr size_t kPgnGameBytes = 16 * kMiB;

inline constexpr size_t kRequestItems = 100'000;  // In all of its lists.
inline constexpr size_t kRequestJsonValues = 200'000;
inline constexpr size_t kBatchEntries = 4'096;  // Appends or matches in one request.
inline constexpr size_t kEventsPerRequest = 16'384;
inline constexpr size_t kNamedMatches = 16'384;
inline constexpr size_t kListItems = 256;  // In any other list of a request.

inline constexpr uint32_t kMatchEvents = 1'000'000;
inline constexpr size_t kMatchBytes = 64 * kMiB;
inline constexpr uint32_t kSeats = 64;
inline constexpr uint32_t kProposalsPerSender = 100;
inline constexpr int64_t kProposalLifetimeMs = 60'000;
inline constexpr size_t kTimers = 256;  // Set at once in one match.
inline constexpr int64_t kTimerMs = int64_t{366} * 24 * 3'600'000;
inline constexpr size_t kTimersPutIn = 10'000;      // By one import that leaves them out.
inline constexpr int64_t kClockSkewMs = 3'600'000;  // How far ahead an imported time may lie.

inline constexpr size_t kMatchIdBytes = 128;
inline constexpr size_t kNameBytes = 256;  // A player's id, a label's name, a profile's name.
inline constexpr size_t kLabels = 256;
inline constexpr size_t kLabelBytesPerMatch = 64 * kKiB;

inline constexpr size_t kProfilesPerOwner = 20;
inline constexpr size_t kShareLinkBytes = 8'000;
inline constexpr uint32_t kLongPollMs = 60'000;
inline constexpr size_t kOpenAncestors = 64;  // Each is looked up at every read of a finished fork.

inline constexpr size_t kTicketBytes = 128;
inline constexpr size_t kNoteBytes = 8 * kKiB;
inline constexpr size_t kNotesPerDispute = 200;
inline constexpr size_t kNoteBytesPerDispute = 256 * kKiB;

inline constexpr size_t kAttemptsKept = 50;  // For each seat of a match, and each player's uploads.
inline constexpr size_t kAttemptTextBytes = kKiB;
inline constexpr size_t kQueuedAttemptBytes = 32 * kMiB;

}  // namespace scoresheet::limits
