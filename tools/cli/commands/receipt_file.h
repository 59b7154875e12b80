#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet::cli {

// A signed receipt in JSON, as `receipt sign` prints it or as the HTTP API returns it.
absl::StatusOr<v1::SignedReceipt> ReadReceiptFile(const std::string& path);

}  // namespace scoresheet::cli
