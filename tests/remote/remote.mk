# Tests and a benchmark on a real S3 server, which listens on the loopback address only.

WEED := build/seaweedfs/bin/weed
CONDA = $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))

# An environment of their own, since s3fs holds back the versions of packages that the other tests use.
REMOTE_VENV := build/venv-remote
REMOTE_PYTHON := $(REMOTE_VENV)/bin/python

.PHONY: test-remote bench-remote remote-packages

test-remote: all remote-packages $(WEED) ## try URLs and models by name; installs SeaweedFS from conda-forge
	WEED=$(abspath $(WEED)) VOCABC=$(BUILD)/vocabc $(REMOTE_PYTHON) -m pytest -q tests/remote

remote-packages:
ifeq ($(REMOTE_PYTHON),$(REMOTE_VENV)/bin/python)
	$(SUBMAKE) $(REMOTE_VENV)/tests/remote/requirements.txt VENV=$(REMOTE_VENV)
endif

build/seaweedfs/bin/weed:
	$(if $(CONDA),,$(error SeaweedFS comes from conda-forge: install micromamba or conda, or give WEED=PATH))
	@echo 'Installing SeaweedFS from conda-forge into build/seaweedfs.'
	$(CONDA) create --quiet --yes --prefix $(abspath build/seaweedfs) --override-channels --channel conda-forge seaweedfs
