#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <system_error>

#include "base/error.hpp"
#include "monitor/diagnose/slurm.hpp"

namespace closwright::monitor {
namespace {

/// Twice Slurm's own MessageTimeout.
constexpr std::chrono::seconds patience{20};

[[noreturn]] void fail(const std::string& cause) {
  throw base::InputError({"squeue"}, cause, "See that 'squeue' works for the user that runs the server.");
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Times come as seconds since 1970, which no zone can shift, and no variable hides a job.
std::vector<std::string> environment() {
  std::vector<std::string> variables{"SLURM_TIME_FORMAT=%s"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("SQUEUE_") && !variable.starts_with("SLURM_TIME_FORMAT="))
      variables.emplace_back(variable);
  }
  return variables;
}

/// False if the end does not come in time.
bool read_all(int descriptor, std::string& text) {
  using Clock = std::chrono::steady_clock;
  std::vector<char> buffer(65'536);
  for (const Clock::time_point deadline = Clock::now() + patience; Clock::now() < deadline;) {
    pollfd waiting{descriptor, POLLIN, 0};
    if (poll(&waiting, 1, 100) <= 0) continue;
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return true;
    if (count > 0) text.append(buffer.data(), count);
  }
  return false;
}

}  // namespace

std::string ask_squeue() {
  std::vector<std::string> words{"squeue", "--all", "--states=all", "--format=%i|%T|%S|%e|%N|%j"};
  std::vector<std::string> variables = environment();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(std::generic_category().message(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "squeue", &actions, nullptr, pointers_to(words).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string text;
  const bool ended = error == 0 && read_all(ends[0], text);
  close(ends[0]);
  if (error != 0) fail("it cannot be run: " + std::generic_category().message(error));
  if (!ended) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (!ended) fail("it gave no answer within 20 s");
  if (status != 0) fail("it failed");
  return text;
}

}  // namespace closwright::monitor
