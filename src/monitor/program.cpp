#include "monitor/program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace closwright::monitor {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// False if the end does not come in time.
bool read_all(int descriptor, const Invocation& invocation, std::string& text) {
  using Clock = std::chrono::steady_clock;
  std::vector<char> buffer(65'536);
  const Clock::time_point deadline = Clock::now() + invocation.patience;
  while (Clock::now() < deadline && !invocation.stop.stop_requested()) {
    pollfd waiting{descriptor, POLLIN, 0};
    if (poll(&waiting, 1, 100) <= 0) continue;
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return true;
    if (count > 0) text.append(buffer.data(), count);
  }
  return false;
}

}  // namespace

std::string run_program(Invocation invocation) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error(std::generic_category().message(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (invocation.quiet) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<char*> variables = pointers_to(invocation.environment);
  pid_t child = 0;
  const int error = posix_spawnp(&child, invocation.words.front().c_str(), &actions, nullptr,
                                 pointers_to(invocation.words).data(),
                                 invocation.environment.empty() ? environ : variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string text;
  const bool ended = error == 0 && read_all(ends[0], invocation, text);
  close(ends[0]);
  if (error != 0) throw std::runtime_error("it cannot be run: " + std::generic_category().message(error));
  if (!ended) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (!ended)
    throw std::runtime_error("it gave no answer within " + std::to_string(invocation.patience.count()) +
                             " s");
  if (status != 0) throw std::runtime_error("it failed");
  return text;
}

}  // namespace closwright::monitor
