/* Arrow's own formats. A batch needs only its dictionaries, so other threads read batches ahead. */
#include <arrow/util/byte_size.h>

#include "plugins/arrow/columns.h"
#include "plugins/arrow/ipc_layout.h"
#include "plugins/arrow/lookahead.h"

namespace {

/* Compression hides what batches weigh until they are read, so a task gives up if they are far heavier than thought. */
Status read_between(Layout *layout, int64_t start, int64_t end, double n_bytes, arrow::RecordBatchVector *out) {
    ARROW_ASSIGN_OR_RAISE(auto batches, layout->Between(start, end));
    double n_bytes_left = Lookahead::SLACK * n_bytes;
    for (Result<Batch> batch : batches) {
        ARROW_RETURN_NOT_OK(batch.status());
        if (n_bytes_left < 0) return Status::CapacityError("the batches are too heavy");
        n_bytes_left -= arrow::util::TotalBufferSize(**batch);
        out->push_back(*batch);
    }
    return Status::OK();
}

class IpcReader : public ColumnReader {
  public:
    using ColumnReader::ColumnReader;

    /* Twice: once for the schema, and then for the chosen columns. */
    Status Open(const File &file) override {
        ARROW_ASSIGN_OR_RAISE(layout_, find_layout(file));
        auto options = arrow::ipc::IpcReadOptions::Defaults();
        options.use_threads = false;
        ARROW_ASSIGN_OR_RAISE(auto whole, layout_->Start(options));
        ARROW_RETURN_NOT_OK(Choose(*whole));
        for (const auto &path : paths_) options.included_fields.push_back(path[0]);
        place_ = layout_->first_place;
        return layout_->Start(options).status();
    }

  private:
    bool AddStep() {
        std::optional<Step> step = layout_->StepFrom(PlaceAfter(steps_.size()));
        if (step) steps_.push_back(*step);
        return step.has_value();
    }

    bool AddTask() {
        double n_bytes = 0;
        size_t last = n_steps_begun_;
        while (n_bytes < ahead_.TaskBytes() && (last < steps_.size() || AddStep()))
            n_bytes += expansion_ * steps_[last++].n_bytes;
        if (last == n_steps_begun_ || !ahead_.HasRoomFor(n_bytes)) return false;
        ahead_.Add(n_bytes,
                   std::bind_front(read_between, layout_.get(), PlaceAfter(n_steps_begun_), PlaceAfter(last), n_bytes));
        n_steps_begun_ = last;
        return true;
    }

    int64_t PlaceAfter(size_t n_steps) const {
        return n_steps ? steps_[n_steps - 1].next_place : place_;
    }

    Status NextAhead(Batch *out) {
        while (AddTask()) continue;
        ARROW_ASSIGN_OR_RAISE(*out, ahead_.Take());
        place_ = steps_.front().next_place;
        expansion_ = std::max(expansion_, arrow::util::TotalBufferSize(**out) / steps_.front().n_bytes);
        steps_.pop_front();
        n_steps_begun_--;
        return Status::OK();
    }

    Result<Batch> NextPlain() {
        if (n_steps_begun_) expansion_ *= 2; /* a task has failed, and lighter ones may not */
        ahead_.Clear();
        steps_.clear();
        n_steps_begun_ = 0;
        return layout_->Read(&place_);
    }

    Result<Batch> NextWhole() override {
        Batch batch;
        bool looks_ahead = request_->n_bytes_ahead && place_ != layout_->first_place && layout_->CanShare();
        if (looks_ahead && guarded([&] { return NextAhead(&batch); }).ok())
            n_batches_ahead++;
        else
            ARROW_RETURN_NOT_OK(NextPlain().Value(&batch));
        request_->n_bytes_read = layout_->BytesRead(place_);
        return batch;
    }

    std::unique_ptr<Layout> layout_;
    int64_t place_ = 0;
    std::deque<Step> steps_; /* from that place on */
    size_t n_steps_begun_ = 0;
    double expansion_ = 1;
    Lookahead ahead_{static_cast<double>(request_->n_bytes_ahead)}; /* last, so that its threads end first */
};

} // namespace

std::shared_ptr<ColumnReader> make_ipc_reader(vocab_arrow_file *request) {
    return std::make_shared<IpcReader>(request);
}
