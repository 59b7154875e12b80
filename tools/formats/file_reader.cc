#include "tools/formats/file_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::formats {
namespace {

constexpr size_t kChunkBytes = 64 * limits::kKiB;

absl::Status SystemFailure(int error) {
  if (error == EISDIR) return Invalid("it is a folder; name the files in it");
  // Without a reason, since it is no verdict on what the file holds.
  return absl::FailedPreconditionError("cannot read it: " + std::generic_category().message(error));
}

std::string PathOf(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

// libarchive would pass plain text through, but only after reading far ahead in a slow pipe.
bool IsCompressed(std::string_view head) {
  // gzip, zstd, pzstd, bzip2, xz and zip.
  constexpr std::string_view kSignatures[] = {"\x1F\x8B", "\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18",
                                              "BZh",      "\xFD\x37zXZ",      "PK\x03\x04"};
  return std::ranges::any_of(kSignatures, [&](auto magic) { return head.starts_with(magic); });
}

// libarchive spells names as the thread's locale does, and drops one that it cannot.
int NextHeader(archive* from, archive_entry*& entry) {
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(kUtf8);
  const int result = archive_read_next_header(from, &entry);
  uselocale(before);
  return result;
}

// libarchive does not check gzip's checksum. The format unpacks to at most 1,032 times its size.
absl::Status TestGzip(const std::string& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (file == nullptr) return SystemFailure(errno);
  std::string chunk(kChunkBytes, '\0');
  while (gzread(file.get(), chunk.data(), kChunkBytes) > 0) continue;
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_OK) return absl::OkStatus();
  return Invalid("it cannot be unpacked: it is {}", error == Z_BUF_ERROR ? "cut short" : "damaged");
}

}  // namespace

const char* TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder == nullptr || *folder == '\0' ? "/tmp" : folder;
}

absl::StatusOr<std::shared_ptr<FileReader>> FileReader::Open(const std::string& path) {
  ASSIGN_OR_RETURN(auto file, OpenPacked(path));
  if (!IsCompressed(file->held_)) return file;
  RETURN_IF_ERROR(file->SpoolIfPipe());
  RETURN_IF_ERROR(Test(PathOf(file->descriptor_)));
  RETURN_IF_ERROR(file->StartUnpacking());
  return file;
}

absl::StatusOr<std::shared_ptr<FileReader>> FileReader::FromBytes(std::string_view bytes) {
  const int descriptor = memfd_create("bytes", MFD_CLOEXEC);
  if (descriptor < 0) return SystemFailure(errno);
  const absl::Cleanup close_it = [descriptor] { close(descriptor); };
  if (write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes))
    return SystemFailure(errno);
  return Open(PathOf(descriptor));
}

FileReader::~FileReader() {
  archive_read_free(archive_);
  close(descriptor_);
}

absl::StatusOr<std::shared_ptr<FileReader>> FileReader::OpenPacked(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemFailure(errno);
  std::shared_ptr<FileReader> file(new FileReader(descriptor));
  constexpr size_t kSignatureBytes = 8;
  std::string head;
  while (head.size() < kSignatureBytes && file->ReadPacked(head)) continue;
  RETURN_IF_ERROR(file->status_);
  file->held_ = std::move(head);
  return file;
}

// A pipe cannot be read twice, so a temporary file takes its place.
absl::Status FileReader::SpoolIfPipe() {
  if (lseek(descriptor_, 0, SEEK_CUR) >= 0) return absl::OkStatus();
  std::string path = fmt::format("{}/scoresheet-XXXXXX", TemporaryFolder());
  const int copy = mkostemp(path.data(), O_CLOEXEC);
  const absl::Cleanup close_it = [copy] { close(copy); };
  bool written = copy >= 0 && unlink(path.c_str()) == 0;
  for (std::string chunk; written && ReadPacked(chunk); chunk.clear()) {
    errno = ENOSPC;  // What a short write means.
    written = write(copy, chunk.data(), chunk.size()) == std::ssize(chunk);
  }
  if (!written || lseek(copy, 0, SEEK_SET) != 0 || dup3(copy, descriptor_, O_CLOEXEC) < 0) {
    return absl::FailedPreconditionError(fmt::format(
        "cannot copy it to {}, to test it before it is unpacked: {}; set TMPDIR, or name the file",
        TemporaryFolder(), std::generic_category().message(errno)));
  }
  exhausted_ = false;
  bytes_read_ = 0;
  return status_;
}

// A checksum comes after what it covers, which by then would be stored.
absl::Status FileReader::Test(const std::string& path) {
  struct stat about {};
  if (stat(path.c_str(), &about) != 0) return SystemFailure(errno);
  ASSIGN_OR_RETURN(const auto file, OpenPacked(path));
  RETURN_IF_ERROR(file->StartUnpacking());
  if (archive_filter_code(file->archive_, 0) == ARCHIVE_FILTER_GZIP) return TestGzip(path);
  // The other formats have no such bound, and a test without one could run for hours.
  const uint64_t most_bytes = limits::kMiB + 200 * static_cast<uint64_t>(about.st_size);
  std::string chunk;
  bool more = true;
  for (uint64_t bytes = 0; more && bytes < most_bytes; bytes += chunk.size()) {
    chunk.clear();
    ASSIGN_OR_RETURN(more, file->Read(chunk));
    if (more) continue;
    ASSIGN_OR_RETURN(more, file->NextMember());
  }
  if (!more) return absl::OkStatus();
  return Refuse(v1::REASON_LIMIT_EXCEEDED,
                "it unpacks to more than 200 times its size; unpack it first");
}

absl::Status FileReader::StartUnpacking() {
  archive_ = archive_read_new();
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
        archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_format_zip_streamable, archive_read_support_format_tar,
        archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(archive_);
  }
  const auto lend = [](archive* /*archive*/, void* self, const void** bytes) -> la_ssize_t {
    FileReader& file = *static_cast<FileReader*>(self);
    file.lent_.clear();
    file.ReadPacked(file.lent_);
    *bytes = file.lent_.data();
    return file.status_.ok() ? std::ssize(file.lent_) : ARCHIVE_FATAL;
  };
  if (archive_read_open(archive_, this, nullptr, lend, nullptr) != ARCHIVE_OK) return Failure();
  ASSIGN_OR_RETURN(const bool found, NextMember());
  return found ? absl::OkStatus() : Invalid("it is empty once unpacked");
}

absl::StatusOr<bool> FileReader::Read(std::string& bytes) {
  if (archive_ == nullptr) {
    const bool more = ReadPacked(bytes);
    RETURN_IF_ERROR(status_);
    return more;
  }
  const size_t kept = bytes.size();
  bytes.resize(kept + kChunkBytes);
  const la_ssize_t count = archive_read_data(archive_, bytes.data() + kept, kChunkBytes);
  bytes.resize(kept + std::max<la_ssize_t>(count, 0));
  if (count >= 0) return count > 0;
  status_ = Failure();
  return status_;
}

absl::StatusOr<bool> FileReader::NextMember() {
  if (archive_ == nullptr || !status_.ok()) return false;  // `Read` has reported the failure.
  while (true) {
    archive_entry* entry = nullptr;
    const int result = NextHeader(archive_, entry);
    if (result == ARCHIVE_EOF) return false;
    if (result < ARCHIVE_WARN) return Failure();
    if (archive_format(archive_) == ARCHIVE_FORMAT_RAW) return true;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
      continue;
    }
    const char* name = archive_entry_pathname(entry);
    member_ = name != nullptr && IsUtf8(name)
                  ? std::string(name)
                  : fmt::format("member {}", archive_file_count(archive_));
    if (!member_.substr(member_.rfind('/') + 1).starts_with('.')) return true;
  }
}

absl::Status FileReader::ExpectEnd() {
  ASSIGN_OR_RETURN(const bool more, NextMember());
  return more ? Invalid("it is an archive of several files; unpack it first") : absl::OkStatus();
}

bool FileReader::ReadPacked(std::string& bytes) {
  if (!held_.empty()) {
    bytes += std::exchange(held_, {});
    return true;
  }
  if (exhausted_) return false;
  const size_t kept = bytes.size();
  bytes.resize(kept + kChunkBytes);
  ssize_t count = 0;
  do {
    count = read(descriptor_, bytes.data() + kept, kChunkBytes);
  } while (count < 0 && errno == EINTR);
  if (count < 0) status_ = SystemFailure(errno);
  exhausted_ = count <= 0;
  bytes.resize(kept + (exhausted_ ? 0 : count));
  bytes_read_ += bytes.size() - kept;
  return !exhausted_;
}

absl::Status FileReader::Failure() const {
  RETURN_IF_ERROR(status_);
  const char* cause = archive_error_string(archive_);
  return Invalid("it cannot be unpacked: {}", cause != nullptr ? cause : "it is damaged");
}

}  // namespace scoresheet::formats
