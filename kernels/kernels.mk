# The CUDA kernels, the stand-in driver, their tests and the GPU kit. `make NVCC=` builds for the CPU alone.

NVCC ?= nvcc
NVCC_PATH := $(if $(NVCC),$(shell command -v $(NVCC)))
NVCC_VERSION := $(if $(NVCC_PATH),$(shell $(NVCC_PATH) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p'))
KERNELS := $(BUILD)/kernels
STANDIN := $(BUILD)/standin
GPU_KIT := $(BUILD)/gpu-kit

# Machine code for each family that this nvcc knows, and PTX for the driver to compile for any other.
NVCC_FAMILIES = $(filter sm_75 sm_80 sm_90 sm_100 sm_120,$(shell $(NVCC_PATH) --list-gpu-code))
NVCC_TARGETS = $(foreach sm,$(NVCC_FAMILIES),-gencode arch=$(sm:sm_%=compute_%),code=$(sm)) \
    -gencode arch=compute_75,code=compute_75
RUN_NVCC = $(NVCC_PATH) $(NVCCFLAGS) -I libvocab -I libvocab/include $(if $(WERROR),-Werror all-warnings)

.PHONY: test-kernels test-kernels-plain bench-count gpu-kit rehearse-gpu-kit nvcc-may-have-changed

# ---- The kernels in the library ----

IMAGE_OBJECT := $(call objects,libvocab/histogram/image.c)
$(IMAGE_OBJECT): $(KERNELS)/nvcc.txt

# Rewritten only when it differs, so that a change of NVCC rebuilds what it must and nothing else does.
$(KERNELS)/nvcc.txt: nvcc-may-have-changed
	@mkdir -p $(@D)
	@echo '$(NVCC_PATH) $(NVCCFLAGS)' | cmp -s - $@ || echo '$(NVCC_PATH) $(NVCCFLAGS)' >$@
	$(if $(NVCC_PATH),,@echo 'No nvcc: this build is CPU-only, without the CUDA kernels.')

ifneq ($(NVCC_PATH),)
$(IMAGE_OBJECT): $(KERNELS)/histogram.fatbin $(KERNELS)/check_driver.o
# Link-time optimization would lose the symbol that its assembly defines.
$(IMAGE_OBJECT): private ALL_CFLAGS += \
    -DVOCAB_FATBIN='"$(KERNELS)/histogram.fatbin"' -DVOCAB_TOOLKIT='"$(NVCC_VERSION)"' -fno-lto
endif

$(KERNELS)/histogram.fatbin: kernels/histogram.cu libvocab/histogram/launch.h $(KERNELS)/nvcc.txt
	$(RUN_NVCC) -std=c++17 -lineinfo $(NVCC_TARGETS) -fatbin -o $@ $<

$(KERNELS)/check_driver.o: kernels/check_driver.c libvocab/histogram/driver.h $(KERNELS)/nvcc.txt
	$(RUN_NVCC) -arch=sm_75 -c -o $@ $<

# ---- The stand-in driver ----

STANDIN_OBJECTS := $(call objects,kernels/histogram.cu $(wildcard kernels/standin/*.cc))
# LeakSanitizer may crash on a library's thread-local data if that is allocated on first use.
$(STANDIN_OBJECTS): private ALL_CXXFLAGS += -fPIC -ftls-model=initial-exec

$(BUILD)/obj/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(CXX) $(ALL_CXXFLAGS) -Wno-unknown-pragmas -include kernels/standin/device.h -MMD -MP -c -o $@ -x c++ $<

$(STANDIN)/libcuda.so.1: $(STANDIN_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) -o $@ $^ -ldl

# Cannot be loaded, and hides the real driver of a machine that has one.
$(KERNELS)/no-driver/libcuda.so.1:
	@mkdir -p $(@D)
	touch $@

# ---- Tests ----

HISTOGRAM_SOURCES := $(filter-out %/image.c %/fields.c %/lengths.c,$(wildcard libvocab/histogram/*.c)) \
    $(addprefix libvocab/base/,error.c escape.c secrets.c cpu.c)
HISTOGRAM_LIBS := -lutf8proc -ldl -lm
KERNEL_TEST_OBJECTS := $(call objects,$(HISTOGRAM_SOURCES) \
    $(addprefix tests/kernels/,main.c support.c any_device.c test_cpu.c test_gpu.c test_device.c))
TESTED_IMAGE := $(if $(NVCC_PATH),$(IMAGE_OBJECT),$(call objects,tests/kernels/placeholder_image.c))

$(KERNELS)/test_count: $(KERNEL_TEST_OBJECTS) $(TESTED_IMAGE) $(KERNELS)/nvcc.txt
	$(LINK) -o $@ $(filter %.o,$^) -lcmocka $(HISTOGRAM_LIBS)

# Compiles image.c as a build without nvcc does.
$(KERNELS)/test_count_cpu_only: $(KERNEL_TEST_OBJECTS) libvocab/histogram/image.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(HISTOGRAM_LIBS)

with_driver = LD_LIBRARY_PATH=$(abspath $(1))$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}

test-kernels-plain: $(KERNELS)/test_count $(KERNELS)/test_count_cpu_only $(STANDIN)/libcuda.so.1 \
    $(KERNELS)/no-driver/libcuda.so.1
	$(call with_driver,$(STANDIN)) $< cpu cpu-long lazy eager driver
	$(call with_driver,$(KERNELS)/no-driver) $< no-driver
	$(call with_driver,$(STANDIN)) $<_cpu_only cpu-only

test-kernels: test-kernels-plain ## test the histogram: the CPU, and the kernels on a stand-in driver
	python3 tests/kernels/sanitized.py $(KERNELS)/sanitized
	python3 tests/kernels/plant_faults.py $(KERNELS)/sanitized
	$(if $(NVCC_PATH),,@echo 'NOT RUN, for want of nvcc: compiling the kernels for a GPU; the check against cuda.h.')
	@echo 'NOT RUN: anything on a real GPU. See `make gpu-kit`.'

# ---- Benchmarks, and the kit for a real GPU ----

bench_objects = $(call objects,$(addprefix tests/kernels/bench/,support.c $(1)) $(HISTOGRAM_SOURCES)) $(IMAGE_OBJECT)

$(KERNELS)/bench_cpu: $(call bench_objects,cpu.c)
	$(LINK) -o $@ $^ $(HISTOGRAM_LIBS)

bench-count: $(KERNELS)/bench_cpu ## time the CPU histogram against its plain reference
	$<

ifeq ($(NVCC_PATH),)
gpu-kit:
	@echo 'The GPU kit needs nvcc.' >&2; exit 1
else
KIT_PROGRAMS := $(addprefix $(GPU_KIT)/bin/,vocabc test_count bandwidth bench_gpu)
KIT_FILES := $(filter-out %/__pycache__,$(wildcard tests/kernels/kit/*)) tests/kernels/bench/bincount.py testdata/tokenizer.json \
    testdata/reviews.jsonl
GLIBC := '/lib(c|m|dl|rt|pthread)\.so'

# Unlike LD_LIBRARY_PATH, this keeps the kit's libraries from the machine's own programs. DT_RPATH, unlike
# DT_RUNPATH, also applies to the libraries that those libraries load.
KIT_LINKER_FLAGS := -Xlinker --disable-new-dtags -Xlinker -rpath -Xlinker '$$ORIGIN/../lib'

$(KERNELS)/cub_histogram.o: tests/kernels/bench/cub_histogram.cu tests/kernels/bench/cub_histogram.h $(KERNELS)/nvcc.txt
	$(RUN_NVCC) -I . -std=c++17 -O2 $(NVCC_TARGETS) -c -o $@ $<

# Where nvcc itself would look for the CUDA runtime.
CUDA_RUNTIME = $(shell $(NVCC_PATH) --dryrun any.o 2>&1 | sed -n 's/^.. LIBRARIES=//p') -lcudart_static -lrt

$(GPU_KIT)/bin/vocabc: $(CMD_OBJECTS) $(BUILD)/libvocab.a
$(GPU_KIT)/bin/vocabc: private KIT_LIBS = $(LIBS)
$(GPU_KIT)/bin/test_count: $(KERNEL_TEST_OBJECTS) $(IMAGE_OBJECT)
$(GPU_KIT)/bin/test_count: private KIT_LIBS = -lcmocka
$(GPU_KIT)/bin/bandwidth: $(call bench_objects,bandwidth.c)
$(GPU_KIT)/bin/bench_gpu: $(call bench_objects,gpu.c) $(KERNELS)/cub_histogram.o
$(GPU_KIT)/bin/bench_gpu: private KIT_LIBS = $(CUDA_RUNTIME)

$(KIT_PROGRAMS):
	@mkdir -p $(@D)
	$(CXX) $(KIT_LINKER_FLAGS) $(LDFLAGS) -pthread -o $@ $^ $(KIT_LIBS) $(HISTOGRAM_LIBS)

$(GPU_KIT)/vocabc/libvocabc.so: $(CMD_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(LINK_SHARED) $(KIT_LINKER_FLAGS) -s -o $@ $^ $(LIBS)

gpu-kit: $(KIT_PROGRAMS) $(GPU_KIT)/vocabc/libvocabc.so ## prepare a folder that tests and times the kernels on a real GPU
	rm -rf $(GPU_KIT)/lib
	mkdir $(GPU_KIT)/lib
	cp $$(ldd $^ | sed -n 's/.* => \(\/.*\) (.*/\1/p' | grep -Ev $(GLIBC) | sort -u) $(GPU_KIT)/lib
	cp $(KIT_FILES) $(GPU_KIT)
	cp -r python/vocabc/. $(GPU_KIT)/vocabc
	@echo "Copy $(GPU_KIT) ($$(du -sm $(GPU_KIT) | cut -f1) MB) to a machine with a GPU, and start its script 'run'."
endif

# The script's status 3 says that nothing failed and something was not run.
rehearse-gpu-kit: gpu-kit $(STANDIN)/libcuda.so.1 ## run the GPU kit on the stand-in driver
	$(call with_driver,$(STANDIN)) $(GPU_KIT)/run $(KERNELS)/rehearsal || test $$? = 3
