# Tests and a benchmark on a real S3 server, which listens on the loopback address only.

WEED := build/seaweedfs/bin/weed

# An environment of their own, since s3fs holds back the versions of packages that the other tests use.
REMOTE_VENV := build/venv-remote
REMOTE_PYTHON := $(REMOTE_VENV)/bin/python

.PHONY: test-remote bench-remote remote-packages

test-remote: all remote-packages $(WEED) ## try URLs and models by name; installs SeaweedFS from conda-forge
	WEED=$(abspath $(WEED)) VOCABC=$(BUILD)/vocabc $(REMOTE_PYTHON) -m pytest -q tests/remote

bench-remote: all remote-packages $(WEED) ## time 1 GB from that server to that server, beside the same job on disk
	WEED=$(abspath $(WEED)) PYTHONPATH=tests:$(BUILD)/python $(REMOTE_PYTHON) -m bench.remote \
	    --scratch $(BUILD) --vocab $(firstword $(VOCABS) testdata/tokenizer.json) \
	    --corpus $(firstword $(CORPORA) testdata/reviews.jsonl) $(REMOTE_FLAGS)

remote-packages:
ifeq ($(REMOTE_PYTHON),$(REMOTE_VENV)/bin/python)
	$(SUBMAKE) $(REMOTE_VENV)/tests/remote/requirements.txt VENV=$(REMOTE_VENV)
endif

build/seaweedfs/bin/weed:
	@tools/conda-create build/seaweedfs seaweedfs
