# The shared library, the Python package, and every way to install them.

PREFIX = /usr/local
VERSION := $(shell sed -n 's/^.define VOCAB_VERSION "\(.*\)"/\1/p' libvocab/include/vocab.h)
SONAME := libvocab.so.0
PACKAGE := $(BUILD)/python/vocabc
TARBALL := $(BUILD)/vocabc-$(VERSION).tar.gz

.PHONY: package wheel install uninstall dist

all: $(BUILD)/$(SONAME) package

# One set of objects serves the program and both shared libraries.
$(LIB_OBJECTS): private ALL_CFLAGS += -fPIC -fvisibility=hidden
$(LIB_OBJECTS): private ALL_CXXFLAGS += -fPIC -fvisibility=hidden
$(CMD_OBJECTS): private ALL_CFLAGS += -fPIC
$(LIB_OBJECTS) $(CMD_OBJECTS): packaging/exports.map

# nodelete: a thread that waits for a GPU's driver may outlive dlclose.
LINK_SHARED = $(LINK) -shared -Wl,-z,nodelete -Wl,--version-script,packaging/exports.map -Wl,-Bsymbolic -Wl,-soname,$(@F)

$(BUILD)/$(SONAME): $(LIB_OBJECTS)
	$(LINK_SHARED) -o $@ $^ $(LIBS)

# ---- Python ----

# With the program in it, so that the command can read Parquet through pyarrow.
$(PACKAGE)/libvocabc.so: $(CMD_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(LINK_SHARED) -o $@ $^ $(LIBS)

package: $(PACKAGE)/libvocabc.so ## lay out the Python package in build/python, for PYTHONPATH
	@ln -sfr $(filter-out %/__pycache__,$(wildcard python/vocabc/*)) $(PACKAGE)

ifeq ($(PYTHON),$(VENV)/bin/python)
wheel: $(VENV)/bin/pip
endif

# A wheel goes to other machines, and kernels from CUDA 13 would not load on a driver before 580.
CUDA_12 := $(BUILD)/cuda-12/bin/nvcc
WHEEL_NVCC ?= $(if $(NVCC_PATH),$(if $(filter 12.%,$(NVCC_VERSION)),$(NVCC_PATH),$(abspath $(CUDA_12))))

$(abspath $(CUDA_12)):
	@tools/conda-create $(BUILD)/cuda-12 cuda-nvcc-impl=12.9 || \
	    { echo 'Or choose the compiler of the kernels: make wheel WHEEL_NVCC=nvcc' >&2; exit 1; }

wheel: $(filter /%,$(WHEEL_NVCC)) ## build a wheel that carries its libraries, in build/wheels
	@tools/setup build
	rm -rf $(BUILD)/wheels
	NVCC=$(WHEEL_NVCC) $(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(BUILD)/wheels .
	@ls $(BUILD)/wheels/*.whl

# ---- The program and the library ----

ROOT = $(DESTDIR)$(PREFIX)
HEADERS := $(wildcard libvocab/include/*.h)
HAS_ARROW = $(and $(PYARROW),$(word 2,$(ARROW_LIBS)))
ARROW_NOTICES = $(shell find $(PYARROW)-*.dist-info -name 'LICENSE*' -o -name 'NOTICE*')

# Arrow's libraries are copied, so that nothing installed depends on the checkout.
install: all ## install the program, the library and the man page: PREFIX=/usr/local DESTDIR=
	install -D -t '$(ROOT)/bin' $(BUILD)/vocabc tools/vocabc-sbatch
	install -D -m 644 -t '$(ROOT)/include' $(HEADERS)
	install -D -m 644 -t '$(ROOT)/lib' $(BUILD)/$(SONAME) $(BUILD)/libvocab.a
	ln -sf $(SONAME) '$(ROOT)/lib/libvocab.so'
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' -e 's|@LIBS@|$(LIBS)|' packaging/libvocab.pc.in | \
	    install -D -m 644 /dev/stdin '$(ROOT)/lib/pkgconfig/libvocab.pc'
	install -D -m 644 -t '$(ROOT)/share/man/man1' docs/vocabc.1
	$(if $(HAS_ARROW),install -D -m 644 -t '$(ROOT)/lib/vocabc' $(ARROW_PLUGIN) $(ARROW_LIBS) $(ARROW_NOTICES), \
	    @echo 'Installed without the plug-in for Parquet and Arrow. For that, run `make arrow` first.')

uninstall: ## remove what install put there
	rm -rf '$(ROOT)/lib/vocabc'
	rm -f $(foreach file,bin/vocabc bin/vocabc-sbatch \
	    $(HEADERS:libvocab/%=%) lib/$(SONAME) lib/libvocab.so lib/libvocab.a \
	    lib/pkgconfig/libvocab.pc share/man/man1/vocabc.1,'$(ROOT)/$(file)')

dist: ## pack the files that git tracks into build/vocabc-VERSION.tar.gz
	@mkdir -p $(BUILD)
	rm -f $(BUILD)/vocabc-*.tar.gz
	git ls-files -z >$(BUILD)/dist-files
	tar --null --files-from $(BUILD)/dist-files --transform 's|^|vocabc-$(VERSION)/|S' --owner 0 --group 0 \
	    --numeric-owner --mtime @$$(git log -1 --format=%ct) -czf $(TARBALL)
