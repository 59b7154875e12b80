#include "tools/cli/commands/receipt_file.h"

#include <nlohmann/json.hpp>

#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "tools/cli/files.h"

namespace scoresheet::cli {

absl::StatusOr<v1::SignedReceipt> ReadReceiptFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, "a receipt", 64 * limits::kKiB));
  const absl::StatusOr<nlohmann::json> json = ParseJson(text);
  RETURN_IF_ERROR(Within(path, json.status()));
  const bool wrapped = json->is_object() && json->contains("receipt");
  v1::SignedReceipt receipt;
  RETURN_IF_ERROR(
      Within(path, ReadJson(wrapped ? json->at("receipt") : *json, "receipt", receipt)));
  return receipt;
}

}  // namespace scoresheet::cli
