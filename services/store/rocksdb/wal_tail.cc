#include "services/store/rocksdb/wal_tail.h"

#include <rocksdb/file_checksum.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "engine/core/status.h"

namespace scoresheet::rocks {
namespace {

// The WAL is a sequence of pages. A write is one fragment, or several if it crosses pages. A
// fragment is a checksum (4 bytes), a length (2), a type (1) and the data.
constexpr size_t kWalPageBytes = 32768;
constexpr size_t kFragmentHeaderBytes = 7;
constexpr size_t kSectorBytes = 512;
enum class FragmentType : uint8_t { kWhole = 1, kFirst = 2, kMiddle = 3, kLast = 4 };

struct Fragment {
  size_t begin = 0;
  size_t end = 0;
  FragmentType type{};

  bool starts_write() const { return type == FragmentType::kWhole || type == FragmentType::kFirst; }
  bool ends_write() const { return type == FragmentType::kWhole || type == FragmentType::kLast; }
};

uint32_t LittleEndian(std::string_view bytes) {
  uint32_t number = 0;
  for (size_t i = bytes.size(); i-- > 0;) number = number << 8 | static_cast<uint8_t>(bytes[i]);
  return number;
}

size_t RestOfPage(size_t offset) { return kWalPageBytes - offset % kWalPageBytes; }

// Empty unless there is a plausible header, followed by as much data as it declares.
std::optional<Fragment> FragmentAt(std::string_view wal, size_t offset) {
  const std::string_view page = wal.substr(offset, RestOfPage(offset));
  if (page.size() < kFragmentHeaderBytes) return std::nullopt;
  const size_t size = kFragmentHeaderBytes + LittleEndian(page.substr(4, 2));
  const auto type = static_cast<FragmentType>(page[6]);
  if (size > page.size() || type < FragmentType::kWhole || type > FragmentType::kLast) {
    return std::nullopt;
  }
  return Fragment{offset, offset + size, type};
}

bool IsIntact(std::string_view wal, const Fragment& fragment) {
  const auto crc32c = rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  const size_t type_offset = fragment.begin + kFragmentHeaderBytes - 1;
  crc32c->Update(wal.data() + type_offset, fragment.end - type_offset);
  crc32c->Finalize();
  std::string sum = crc32c->GetChecksum();
  std::reverse(sum.begin(), sum.end());

  constexpr uint32_t kMaskDelta = 0xA282EAD8;  // RocksDB stores checksums masked.
  return std::rotr(LittleEndian(sum), 15) + kMaskDelta ==
         LittleEndian(wal.substr(fragment.begin, 4));
}

// A sector that never reached the disk reads as zeros.
bool HasUnwrittenSector(std::string_view wal, const Fragment& fragment) {
  for (size_t offset = fragment.begin; offset < fragment.end;) {
    const std::string_view sector = wal.substr(offset, kSectorBytes - offset % kSectorBytes);
    if (sector.find_first_not_of('\0') == std::string_view::npos) return true;
    offset += sector.size();
  }
  return false;
}

bool HasWriteAfter(std::string_view wal, size_t offset) {
  while (++offset < wal.size()) {
    const std::optional<Fragment> fragment = FragmentAt(wal, offset);
    if (fragment && fragment->starts_write() && IsIntact(wal, *fragment)) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<size_t> SizeWithoutTornTail(std::string_view wal) {
  size_t end_of_last_write = 0;
  for (size_t offset = 0; offset < wal.size();) {
    const std::optional<Fragment> fragment = FragmentAt(wal, offset);
    if (!fragment || !IsIntact(wal, *fragment)) {
      const bool looks_torn = !fragment || HasUnwrittenSector(wal, *fragment);
      if (looks_torn && !HasWriteAfter(wal, offset)) break;
      return Damaged("the log is damaged at byte {}, in a write that was acknowledged", offset);
    }
    offset = fragment->end;
    if (fragment->ends_write()) end_of_last_write = offset;
    if (RestOfPage(offset) < kFragmentHeaderBytes) offset += RestOfPage(offset);
  }
  return end_of_last_write;
}

}  // namespace scoresheet::rocks
