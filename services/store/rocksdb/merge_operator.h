// How the parts of a block, each from one append, become the block.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace rocksdb {
class MergeOperator;
}  // namespace rocksdb

namespace scoresheet::rocks {

// It never fails, since that would stop compaction, and so every match's writes. Parts that do not
// join are kept after a byte that is invalid in protobuf, so this match's readers report damage.
std::string JoinParts(std::span<const std::string_view> parts);

// Lets a write extend a block without reading it.
std::shared_ptr<rocksdb::MergeOperator> NewBlockMergeOperator();

}  // namespace scoresheet::rocks
