/* Tasks that decode batches on threads of their own, and whose batches are taken in order.
 *
 * It only saves time. Whoever meets a failure here reads on by the plain way, which has the last word on the file. */
#pragma once

#include <algorithm>
#include <deque>
#include <future>

#include "plugins/arrow/adapter.h"

class Lookahead {
  public:
    using Task = std::function<Status(arrow::RecordBatchVector *)>;

    /* How many times its stated weight a task may turn out to hold. */
    static constexpr int SLACK = 4;

    explicit Lookahead(double n_bytes) : n_bytes_(n_bytes) {}

    /* What a task should weigh: enough to be worth a thread, and little enough to stay in the caches. */
    double TaskBytes() const {
        return std::min<double>(n_bytes_ / (2 * SLACK), 4 << 20);
    }

    bool HasRoomFor(double n_bytes) const {
        double most_tasks = std::min<double>(n_bytes_ / (SLACK * TaskBytes()), 48);
        return tasks_.size() < most_tasks && n_bytes_held_ + n_bytes <= n_bytes_;
    }

    /* Waits for the tasks, and drops what they gave. */
    void Clear() {
        *this = Lookahead(n_bytes_);
    }

    void Add(double n_bytes, Task task) {
        auto run = [task = std::move(task)]() -> Result<arrow::RecordBatchVector> {
            arrow::RecordBatchVector batches;
            ARROW_RETURN_NOT_OK(guarded([&] { return task(&batches); }));
            return batches;
        };
        tasks_.emplace_back(n_bytes, std::async(std::launch::async, std::move(run)));
        n_bytes_held_ += n_bytes;
    }

    Result<Batch> Take() {
        for (; n_taken_ == current_.size(); n_taken_ = 0) {
            if (tasks_.empty()) return Status::CapacityError("nothing fits ahead");
            auto [n_bytes, task] = std::move(tasks_.front());
            tasks_.pop_front();
            n_bytes_held_ -= n_bytes;
            ARROW_ASSIGN_OR_RAISE(current_, task.get());
        }
        return std::move(current_[n_taken_++]);
    }

  private:
    double n_bytes_, n_bytes_held_ = 0;
    std::deque<std::pair<double, std::future<Result<arrow::RecordBatchVector>>>> tasks_;
    arrow::RecordBatchVector current_;
    size_t n_taken_ = 0;
};
