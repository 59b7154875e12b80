#include "services/store/rocksdb/high_water_mark.h"

#include <fmt/core.h>

#include "absl/strings/numbers.h"

namespace scoresheet::rocks {

uint64_t HighWaterMark::Read() const {
  std::string text;
  uint64_t sequence = 0;
  if (!rocksdb::ReadFileToString(&env_, path_, &text).ok()) return 0;
  return absl::SimpleAtoi(text, &sequence) ? sequence : 0;
}

void HighWaterMark::Raise(uint64_t sequence) {
  if (file_ == nullptr && rocksdb::WriteStringToFile(&env_, "", path_).ok()) {
    env_.NewRandomRWFile(path_, &file_, {}).PermitUncheckedError();
  }
  if (file_ != nullptr) file_->Write(0, fmt::format("{:020}\n", sequence)).PermitUncheckedError();
}

void HighWaterMark::Remove() {
  file_.reset();
  env_.DeleteFile(path_).PermitUncheckedError();
}

}  // namespace scoresheet::rocks
