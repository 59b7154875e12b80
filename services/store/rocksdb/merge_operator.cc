#include "services/store/rocksdb/merge_operator.h"

#include <rocksdb/merge_operator.h>

#include <deque>
#include <vector>

#include "services/store/block_codec.h"

namespace scoresheet::rocks {
namespace {

class BlockMergeOperator : public rocksdb::MergeOperator {
 public:
  // Stored in the database's OPTIONS file.
  const char* Name() const override { return "scoresheet.BlockJoiner"; }

  bool FullMergeV2(const MergeOperationInput& in, MergeOperationOutput* out) const override {
    out->new_value = Join(in.existing_value, in.operand_list);
    return true;
  }

  bool PartialMergeMulti(const rocksdb::Slice& /*key*/, const std::deque<rocksdb::Slice>& operands,
                         std::string* joined, rocksdb::Logger* /*logger*/) const override {
    *joined = Join(nullptr, operands);
    return true;
  }

 private:
  template <typename Slices>
  static std::string Join(const rocksdb::Slice* first, const Slices& others) {
    std::vector<std::string_view> parts;
    parts.reserve(others.size() + 1);
    if (first != nullptr) parts.push_back(first->ToStringView());
    for (const rocksdb::Slice& part : others) parts.push_back(part.ToStringView());
    return JoinParts(parts);
  }
};

}  // namespace

std::string JoinParts(std::span<const std::string_view> parts) {
  if (parts.size() == 1) return std::string(parts.front());
  if (std::optional<std::string> joined = JoinBlocks(parts)) return *std::move(joined);
  std::string damaged(1, '\0');
  for (const std::string_view part : parts) damaged.append(part);
  return damaged;
}

std::shared_ptr<rocksdb::MergeOperator> NewBlockMergeOperator() {
  return std::make_shared<BlockMergeOperator>();
}

}  // namespace scoresheet::rocks
