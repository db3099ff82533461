// The hold model of kernel.go on std::priority_queue. It prints the seconds that it took.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <queue>
#include <random>
#include <vector>

struct Event {
  double time;
  uint64_t order;
  int32_t id;
  bool operator<(const Event &other) const { return time > other.time || (time == other.time && order > other.order); }
};

int main() {
  const unsigned pending = 1000, delays = 1 << 20, holds = 20000000;
  std::mt19937_64 rng(1);
  std::exponential_distribution<double> exponential;
  std::vector<double> delay(delays);
  for (double &d : delay) d = exponential(rng);
  std::priority_queue<Event> events;
  uint64_t order = 0;
  for (unsigned i = 0; i < pending; i++) events.push({delay[i], order++, int32_t(i)});

  auto start = std::chrono::steady_clock::now();
  for (unsigned i = 0; i < holds; i++) {
    Event next = events.top();
    events.pop();
    events.push({next.time + delay[i % delays], order++, next.id});
  }
  std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return events.top().time < 0;
}
