// A CUDA stream: work that a thread of its own does in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace standin {

// A real stream may start work at any time up to the wait. An eager one starts at once, which shows work that comes
// too early. A lazy one starts only when waited for, which shows a wait that is missing.
class Stream {
  public:
    explicit Stream(bool lazy) : is_lazy(lazy), worker([this] { serve(); }) {}

    ~Stream() {
        synchronize();
        std::unique_lock lock(mutex);
        closing = true;
        changed.notify_all();
        lock.unlock();
        worker.join();
    }

    void enqueue(std::function<void()> work) {
        std::lock_guard lock(mutex);
        queue.push_back(std::move(work));
        n_queued++;
        if (!is_lazy) release_all();
    }

    void synchronize() {
        std::unique_lock lock(mutex);
        release_all();
        changed.wait(lock, [this, n_awaited = n_queued] { return n_done >= n_awaited; });
    }

  private:
    void release_all() {
        n_released = n_queued;
        changed.notify_all();
    }

    void serve() {
        std::unique_lock lock(mutex);
        for (;;) {
            changed.wait(lock, [this] { return closing || n_done < n_released; });
            if (closing) return;
            std::function<void()> work = std::move(queue.front());
            queue.pop_front();
            lock.unlock();
            work();
            lock.lock();
            n_done++;
            changed.notify_all();
        }
    }

    const bool is_lazy;
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> queue;
    size_t n_queued = 0, n_released = 0, n_done = 0;
    bool closing = false;
    std::thread worker; // last, since it starts at once
};

} // namespace standin
