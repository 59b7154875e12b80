#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/effect.h"
#include "engine/core/message.h"

namespace scoresheet::log_only {

// Starts the description of each effect that a client reports.
inline constexpr char kReportedPrefix[] = "reported: ";

// Version 1 is that of `log-only` itself. In version 2 an effect may have a seat, a text and
// fractions.
enum class EnvelopeVersion { k1, k2 };

// A log-only action: the studio's own data, and the little that Scoresheet reads around it.
struct Envelope {
  // Fails, naming the field, unless `action` is an envelope for a match with so many seats.
  static absl::StatusOr<Envelope> Open(const Message& action, uint32_t seats,
                                       EnvelopeVersion version);

  nlohmann::json data = nlohmann::json::object();  // {"data": ...}, or {} if there is none.
  Audience audience;                               // Who sees `data`, beside its own seat.
  std::vector<Effect> effects;
};

// Reads a document that nothing else will judge. It must leave room for the line of a match file
// around it, or its export could not be imported.
absl::StatusOr<nlohmann::json> ReadOpaque(const Message& document, std::string_view name);

}  // namespace scoresheet::log_only
